package io.weft.core.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.ColumnType;
import io.weft.api.Target;
import io.weft.core.settings.Features;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Test;

/** From lanes' profiles to a job's encoding. */
public class ProfileMergerTest {
  @Test
  public void theClassesAreCountedOverAllLanes() {
    FeatureRules rules =
        new FeatureRules(List.of(), null, List.of(), List.of(), "a", 1, false, false);
    ProfileMerger merger = new ProfileMerger(Target.BINARY, rules, true, false);
    merger.add(LaneProfile.ofIndices(0, 5, 5, Map.of("a", rows(2), "b", rows(3)), 1));
    merger.add(LaneProfile.ofIndices(1, 7, 7, Map.of("a", rows(2), "c", rows(5)), 1));

    assertThat(merger.encoding().classes()).containsExactly("c", "a");
  }

  @Test
  public void aLargeValueAmongVeryManyIndicesGetsAScaleOfItsOwn() {
    Map<Long, LaneProfile.Sums> sparse = new HashMap<>();
    LongStream.range(0, 70_000).forEach(key -> sparse.put(key, new LaneProfile.Sums(1, 1, 1)));
    sparse.put(90_000L, new LaneProfile.Sums(1, 0x1p20, 0x1p40));
    FeatureRules rules =
        new FeatureRules(List.of(), Features.AUTO, List.of(), List.of(), null, 1, false, false);
    ProfileMerger merger = new ProfileMerger(Target.BINARY, rules, true, false);
    merger.add(
        new LaneProfile(
            0,
            5,
            5,
            Map.of("a", rows(2), "b", rows(3)),
            RunningMoments.NONE,
            1,
            Packed.NONE,
            Map.of(),
            Packed.NONE,
            sparse,
            Map.of()));

    assertThat(merger.encoding().recipe().sparse())
        .isEqualTo(new Recipe.SparseScales(Map.of(90_000L, 20), 0, Map.of()));
  }

  @Test
  public void scalesKeepTheirPrecisionUnderAHugeMean() {
    List<LaneProfile> lanes =
        Stream.of(
                new RunningMoments(2, 1e12 - 3, 32),
                RunningMoments.NONE,
                new RunningMoments(2, 1e12 + 3, 32))
            .map(ProfileMergerTest::laneOf)
            .toList();

    Encoding gradient = regression(false, lanes);

    assertThat(gradient.columns()).containsExactly(new Encoding.Scale(1e12, 5));
    assertThat(gradient.label()).isEqualTo(new Encoding.Scale(1e12, 5));
    assertThat(regression(true, lanes).label()).isEqualTo(Encoding.Scale.NONE);
  }

  private static LaneProfile.ClassCount rows(long count) {
    return new LaneProfile.ClassCount(count, (double) count);
  }

  /** A lane whose label and whose only column both have these moments. */
  private static LaneProfile laneOf(RunningMoments part) {
    Packed fields =
        FieldSummary.pack(List.of(new FieldSummary(part, 0, 0, 0, 0, part, false, 0, 0)));
    return new LaneProfile(
        0, 2, 2, Map.of(), part, 1, fields, Map.of(), Packed.NONE, Map.of(), Map.of());
  }

  private static Encoding regression(boolean forTrees, List<LaneProfile> lanes) {
    FeatureRules rules =
        new FeatureRules(
            List.of(new Column("x", ColumnType.NUMBER)),
            null,
            List.of(),
            List.of(),
            null,
            1,
            false,
            false);
    ProfileMerger merger = new ProfileMerger(Target.REGRESSION, rules, !forTrees, forTrees);
    lanes.forEach(merger::add);
    return merger.encoding();
  }
}
