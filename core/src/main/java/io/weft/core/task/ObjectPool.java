package io.weft.core.task;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Objects with large arrays, kept for use again. Any thread may use the pool. */
public final class ObjectPool<T> {
  private final Supplier<T> maker;
  private final ArrayDeque<T> free = new ArrayDeque<>();

  public ObjectPool(Supplier<T> maker) {
    this.maker = maker;
  }

  /** A new object, or one in whatever state it was given back in. */
  public synchronized T take() {
    T object = free.pollLast();
    return object == null ? maker.get() : object;
  }

  public synchronized void give(T object) {
    free.addLast(object);
  }
}
