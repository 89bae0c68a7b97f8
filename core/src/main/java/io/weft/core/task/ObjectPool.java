package io.weft.core.task;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Objects with large arrays, kept for use again. For one thread. */
public final class ObjectPool<T> {
  private final Supplier<T> maker;
  private final ArrayDeque<T> free = new ArrayDeque<>();

  public ObjectPool(Supplier<T> maker) {
    this.maker = maker;
  }

  /** A new object, or one in whatever state it was given back in. */
  public T take() {
    T object = free.pollLast();
    return object == null ? maker.get() : object;
  }

  public void give(T object) {
    free.addLast(object);
  }
}
