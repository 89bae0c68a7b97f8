package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.number;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneProfile;
import io.weft.core.training.RunningMoments;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Adds up the lanes' profiles, and works the job's encoding out from them. */
final class ProfileMerger {
  private static final int MAX_CLASSES = 1000;
  private static final int CLASSES_NAMED = 12;

  private final Target target;
  private final boolean scalesLabel;
  private final Map<String, Long> labels = new TreeMap<>();

  // By column.
  private final Map<Integer, RunningMoments> columns = new TreeMap<>();
  private final Map<Integer, Set<String>> categories = new TreeMap<>();

  private RunningMoments label = RunningMoments.NONE;
  private long features;
  private long entries;
  private long rows;

  ProfileMerger(Target target, TrainingRules rules) {
    this.target = target;
    scalesLabel = rules.scalesLabel() && target == Target.REGRESSION;
  }

  /** The lanes must come in order, so that the sums are the same on every run. */
  void add(LaneProfile lane) {
    lane.labels().forEach((name, count) -> labels.merge(name, count, Long::sum));
    for (int i = 0; i < lane.columns().size(); i++) {
      columns.merge(i, lane.columns().get(i), RunningMoments::plus);
    }
    for (int i = 0; i < lane.categories().size(); i++) {
      categories.computeIfAbsent(i, unused -> new TreeSet<>()).addAll(lane.categories().get(i));
    }
    label = label.plus(lane.label());
    features = Math.max(features, lane.features());
    entries += lane.entries();
    rows += lane.rows();
  }

  /** Throws {@link FatalException} if no model can be trained on such rows. */
  Encoding encoding() {
    List<List<String>> sorted = categories.values().stream().map(List::copyOf).toList();
    Encoding.checkCategories(sorted);
    return new Encoding(
        target.hasClasses() ? classes() : List.of(),
        scalesLabel ? label.scale() : Encoding.Scale.NONE,
        features,
        entries / (double) rows,
        columns.values().stream().map(RunningMoments::scale).toList(),
        sorted);
  }

  /** A sentence that tells the user which classes were found. */
  String describe(List<String> classes) {
    if (target == Target.BINARY) {
      return "The positive class is \"%s\", and the negative \"%s\"."
          .formatted(classes.get(1), classes.get(0));
    }
    String named = String.join(", ", Iterables.limit(classes, CLASSES_NAMED));
    String more = classes.size() > CLASSES_NAMED ? " and more" : "";
    return "The %s classes are %s%s.".formatted(classes.size(), named, more);
  }

  private List<String> classes() {
    if (labels.size() > MAX_CLASSES) {
      throw new FatalException(
          "The label has %s values, and a model can have %s classes. Check --label, or train a regression."
              .formatted(number(labels.size()), number(MAX_CLASSES)));
    }
    if (labels.size() == 1) {
      return withTheOtherClass(labels.keySet().iterator().next());
    }
    // A binary model takes the two commonest labels. The next survey reports a row with any other
    // label, and says on which line it is.
    List<String> kept =
        labels.keySet().stream()
            .sorted(Comparator.comparing((String name) -> labels.get(name)).reversed())
            .limit(target == Target.BINARY ? 2 : MAX_CLASSES)
            .toList();
    Comparator<String> order =
        kept.stream().allMatch(name -> Doubles.tryParse(name) != null)
            ? Comparator.comparingDouble(Double::parseDouble)
            : String.CASE_INSENSITIVE_ORDER.thenComparing(Comparator.naturalOrder());
    return kept.stream().sorted(order).toList();
  }

  private List<String> withTheOtherClass(String only) {
    if (target != Target.BINARY || !List.of("-1", "0", "1").contains(only)) {
      throw new FatalException(
          "Every row of --input has the label \"%s\", so there is nothing to tell apart. Check the input and --label."
              .formatted(only));
    }
    return List.of(only.equals("-1") ? "-1" : "0", "1");
  }
}
