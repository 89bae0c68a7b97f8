package io.weft.core.features;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.HumanReadable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses a model's classes, and their order, from the labels that the input has. */
public final class Classes {
  public static final int MOST = 1000;
  private static final int MOST_NAMED = 12;

  private Classes() {}

  /** A sentence that tells the user which classes were found. */
  public static String describe(Target target, List<String> classes) {
    return target == Target.BINARY
        ? "The positive class is \"%s\", and the negative \"%s\"."
            .formatted(classes.get(1), classes.get(0))
        : "The %s classes are %s.".formatted(classes.size(), named(classes));
  }

  /** Throws {@link FatalException} if no model can be trained on such labels. */
  static List<String> choose(
      Target target, Map<String, LaneProfile.ClassCount> labels, @Nullable String positive) {
    if (labels.size() > MOST) {
      throw new FatalException(
          "The label has %s values, and a model can have %s classes. Check --label, or train a regression."
              .formatted(HumanReadable.number(labels.size()), HumanReadable.number(MOST)));
    }
    List<String> classes =
        labels.size() == 1
            ? withTheOther(target, labels.keySet().iterator().next())
            : inOrder(target, labels);
    if (positive != null && !classes.contains(positive)) {
      throw new FatalException(
          "--positive-class is \"%s\", and the classes are %s. Give one of those."
              .formatted(positive, named(classes)));
    }
    return classes.get(0).equals(positive) ? List.of(classes.get(1), classes.get(0)) : classes;
  }

  private static List<String> inOrder(Target target, Map<String, LaneProfile.ClassCount> labels) {
    // A binary model takes the two commonest labels. The next survey reports a row with any other
    // label, and says on which line it is.
    List<String> kept =
        labels.entrySet().stream()
            .sorted(Comparator.comparingLong(label -> -label.getValue().rows()))
            .limit(target == Target.BINARY ? 2 : MOST)
            .map(Map.Entry::getKey)
            .toList();
    Comparator<String> order =
        kept.stream().allMatch(name -> Doubles.tryParse(name) != null)
            ? Comparator.comparingDouble(Double::parseDouble)
            : String.CASE_INSENSITIVE_ORDER;
    return kept.stream().sorted(order.thenComparing(Comparator.naturalOrder())).toList();
  }

  private static List<String> withTheOther(Target target, String only) {
    if (target != Target.BINARY || !List.of("-1", "0", "1").contains(only)) {
      throw new FatalException(
          "Every row of --input has the label \"%s\", so there is nothing to tell apart. Check the input and --label."
              .formatted(only));
    }
    return List.of(only.equals("-1") ? "-1" : "0", "1");
  }

  private static String named(List<String> classes) {
    return String.join(", ", Iterables.limit(classes, MOST_NAMED))
        + (classes.size() > MOST_NAMED ? " and more" : "");
  }
}
