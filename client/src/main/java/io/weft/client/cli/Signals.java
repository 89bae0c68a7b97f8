package io.weft.client.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Optional;

/** The JVM's API for signals, which is reached by reflection since it is not part of Java SE. */
public final class Signals {
  private static final String SIGNAL = "sun.misc.Signal";
  private static final String HANDLER = "sun.misc.SignalHandler";

  private Signals() {}

  /**
   * Runs {@code action} on a signal, in place of the JVM's own handler, which runs the shutdown
   * hooks and exits with 128 plus the signal's number. Returns the former handler. If the JVM lacks
   * the API, its own handler stays.
   */
  public static Optional<Object> handle(String name, Runnable action) {
    try {
      MethodHandle run =
          MethodHandles.lookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      return install(
          name,
          MethodHandleProxies.asInterfaceInstance(
              Class.forName(HANDLER), MethodHandles.dropArguments(run, 0, Class.forName(SIGNAL))));
    } catch (ReflectiveOperationException absent) {
      return Optional.empty();
    }
  }

  /** Sets a signal's handler, and returns the former one. */
  static Optional<Object> install(String name, Object handler) {
    try {
      Class<?> signal = Class.forName(SIGNAL);
      return Optional.ofNullable(
          signal
              .getMethod("handle", signal, Class.forName(HANDLER))
              .invoke(null, signal.getConstructor(String.class).newInstance(name), handler));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }
}
