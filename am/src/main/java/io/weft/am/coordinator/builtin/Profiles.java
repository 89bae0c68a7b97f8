package io.weft.am.coordinator.builtin;

import com.google.common.primitives.Doubles;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.HumanReadable;
import io.weft.core.job.JobType;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneProfile;
import io.weft.core.training.RunningMoments;
import io.weft.core.training.TrainingMethod;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Works a job's encoding out from its lanes' profiles. */
final class Profiles {
  private static final int MAX_CLASSES = 1000;

  private Profiles() {}

  /**
   * The lanes must be in order, so that the sums are the same on every run.
   *
   * @throws FatalException if no model can be trained on such rows
   */
  static Encoding merge(JobType jobType, List<LaneProfile> lanes) {
    Map<String, Long> labels = new TreeMap<>();
    lanes.forEach(
        lane -> lane.labels().forEach((name, rows) -> labels.merge(name, rows, Long::sum)));
    List<Encoding.Scale> columns =
        IntStream.range(0, lanes.get(0).columns().size())
            .mapToObj(column -> scale(lanes, lane -> lane.columns().get(column)))
            .toList();
    List<List<String>> categories =
        IntStream.range(0, lanes.get(0).categories().size())
            .mapToObj(
                column ->
                    lanes.stream()
                        .flatMap(lane -> lane.categories().get(column).stream())
                        .distinct()
                        .sorted()
                        .toList())
            .toList();
    Encoding.checkCategories(categories);
    boolean scalesLabel =
        jobType.work() == TrainingMethod.GRADIENT && jobType.target() == Target.REGRESSION;
    return new Encoding(
        jobType.target().hasClasses() ? classes(jobType.target(), labels) : List.of(),
        scalesLabel ? scale(lanes, LaneProfile::label) : Encoding.Scale.NONE,
        lanes.stream().mapToLong(LaneProfile::features).max().orElseThrow(),
        lanes.stream().mapToLong(LaneProfile::entries).sum()
            / (double) lanes.stream().mapToLong(LaneProfile::rows).sum(),
        columns,
        categories);
  }

  private static Encoding.Scale scale(
      List<LaneProfile> lanes, Function<LaneProfile, RunningMoments> part) {
    return lanes.stream().map(part).reduce(RunningMoments.NONE, RunningMoments::plus).scale();
  }

  private static List<String> classes(Target target, Map<String, Long> labels) {
    if (labels.size() > MAX_CLASSES) {
      throw new FatalException(
          "The label has %s values, and a model can have %s classes. Check --label, or train a regression."
              .formatted(HumanReadable.number(labels.size()), HumanReadable.number(MAX_CLASSES)));
    }
    if (labels.size() == 1) {
      return withTheOtherClass(target, labels.keySet().iterator().next());
    }
    // A binary model takes the two commonest. The next survey then finds any other, with its line.
    List<String> kept =
        labels.keySet().stream()
            .sorted(Comparator.comparing((String name) -> labels.get(name)).reversed())
            .limit(target == Target.BINARY ? 2 : MAX_CLASSES)
            .toList();
    boolean numeric = kept.stream().allMatch(name -> Doubles.tryParse(name) != null);
    return kept.stream()
        .sorted(
            numeric
                ? Comparator.comparingDouble(Double::parseDouble)
                : String.CASE_INSENSITIVE_ORDER.thenComparing(Comparator.naturalOrder()))
        .toList();
  }

  private static List<String> withTheOtherClass(Target target, String only) {
    if (target != Target.BINARY || !List.of("-1", "0", "1").contains(only)) {
      throw new FatalException(
          "Every row of --input has the label \"%s\", so there is nothing to tell apart. Check the input and --label."
              .formatted(only));
    }
    return List.of(only.equals("-1") ? "-1" : "0", "1");
  }
}
