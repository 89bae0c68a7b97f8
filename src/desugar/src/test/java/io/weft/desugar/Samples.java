package io.weft.desugar;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Lambdas and records of every kind. {@link DesugarTest} runs them before and after they are
 * rewritten.
 */
public final class Samples extends ArrayList<Object> implements Supplier<List<Object>> {
  private static final long serialVersionUID = 1L;

  private long secret = 7;

  private record Every(
      boolean z,
      byte b,
      char c,
      short s,
      int i,
      long j,
      float f,
      double d,
      String text,
      List<Integer> list) {}

  private record Empty() {}

  private interface Defaults {
    default Supplier<String> own() {
      return () -> hidden() + "!";
    }

    private String hidden() {
      return "hidden";
    }

    static long twice(long value) {
      return 2 * value;
    }
  }

  private interface Cyclic {
    Cyclic FIRST = Cycle.make();

    void run();

    default void other() {}
  }

  private static final class Cycle {
    static Cyclic make() {
      return () -> {};
    }
  }

  private final class Inner implements Defaults {
    LongSupplier outer(double wide, int narrow) {
      return () -> secret++ + (long) wide + narrow;
    }
  }

  @Override
  public List<Object> get() {
    conversions();
    references();
    records();
    return List.copyOf(this);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private void conversions() {
    add(((IntToDoubleFunction) Defaults::twice).applyAsDouble(Integer.MAX_VALUE));
    add(((Function<Integer, Long>) Defaults::twice).apply(3));
    add(((ToLongFunction<Character>) Defaults::twice).applyAsLong('a'));
    add(((ToLongFunction<String>) Integer::valueOf).applyAsLong("5"));
    add(((IntUnaryOperator) List.of(4, 5)::get).applyAsInt(1));
    add(((IntFunction<String>) Objects::toString).apply(6));
    add(((Function<String, Object>) String::length).apply("four"));
    add(((Predicate<Boolean>) Boolean.TRUE::equals).test(true));
    ((Consumer<Long>) Defaults::twice).accept(1L);
    Function raw = (Function<String, String>) Objects::toString;
    add(outcomeOf(() -> raw.apply(1)));
    add(outcomeOf(() -> ((Function<Long, Long>) Defaults::twice).apply(null)));
  }

  private void references() {
    add(new Inner().own().get());
    add(new Inner().outer(1.5, 2).getAsLong());
    add(((Supplier<Inner>) Inner::new).get().own().get());
    add(((Supplier<Empty>) Empty::new).get().toString());
    add(((IntFunction<long[]>) long[]::new).apply(3).length);
    add(((Supplier<Integer>) super::size).get());
    add(((Function<int[], int[]>) int[]::clone).apply(new int[2]).length);
    add(((BiFunction<String, Object, String>) String::format).apply("<%s>", 1));
    add(((Supplier<String> & Serializable) () -> "serializable").get());
    add(constant() == constant());
    add(Cycle.make() != null && Cyclic.FIRST != null);
    String absent = null;
    add(outcomeOf(() -> (Supplier<Integer>) absent::length));
  }

  private void records() {
    record Local(Object value) {}
    List<Object> values =
        new ArrayList<>(List.of(new Empty(), new Local(null), new Local(new Empty()), "other"));
    for (int differing = 0; differing <= 10; differing++) {
      values.add(every(differing));
      values.add(every(differing));
    }
    for (Object value : values) {
      add(value + " " + value.hashCode() + " " + value.equals(null));
      values.forEach(other -> add(value.equals(other)));
    }
  }

  private static Every every(int differing) {
    return new Every(
        differing == 0,
        (byte) (differing == 1 ? -1 : 1),
        differing == 2 ? 'é' : 'a',
        (short) (differing == 3 ? -3 : 3),
        differing == 4 ? 0 : 4,
        differing == 5 ? 1L << 40 : 0,
        differing == 6 ? -0f : 0f,
        differing == 7 ? 1 : Double.NaN,
        differing == 8 ? null : "text",
        List.of(differing == 9 ? 0 : 9));
  }

  private static Runnable constant() {
    return () -> {};
  }

  private static String outcomeOf(Supplier<?> work) {
    try {
      return String.valueOf(work.get());
    } catch (RuntimeException e) {
      return e.getClass().getName();
    }
  }
}
