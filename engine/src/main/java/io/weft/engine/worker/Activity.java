package io.weft.engine.worker;

/** Work that a worker keeps up until its next orders. */
public interface Activity extends AutoCloseable {
  /** For orders that were carried out at once. */
  Activity NONE = new Activity() {};

  /** Called several times a second. */
  default void onTick() {}

  @Override
  default void close() {}
}
