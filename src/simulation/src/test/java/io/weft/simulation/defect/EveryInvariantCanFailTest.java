package io.weft.simulation.defect;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.ClassPath;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.history.RandomHistory;
import io.weft.simulation.invariant.NeverAHang;
import io.weft.simulation.job.JobKind;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.Test;

/** An invariant that no test can break, or that no history checks, proves nothing. */
public class EveryInvariantCanFailTest {
  @Test
  public void eachHasAPlantedDefect() throws IOException {
    assertThat(PlantedDefectTest.DEFECTS.stream().<Class<?>>map(PlantedDefect::caughtBy).distinct())
        .containsExactlyInAnyOrderElementsOf(invariants());
  }

  @Test
  public void eachIsCheckedInTheRandomHistoriesOfSomeKind() throws IOException {
    Set<Class<?>> checked = new HashSet<>();
    for (Function<Random, JobKind> kind : RandomHistory.KINDS) {
      for (int seed = 0; seed < 20; seed++) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        SimulatedCluster cluster =
            new SimulatedCluster(new SimulationConfig(kind.apply(random)), seed);
        cluster.invariants.forEach(invariant -> checked.add(invariant.getClass()));
      }
    }
    assertThat(checked).containsExactlyInAnyOrderElementsOf(invariants());
  }

  /** Every class of the simulation that implements {@link Invariant}. */
  private static List<Class<?>> invariants() throws IOException {
    List<Class<?>> found =
        ClassPath.from(Invariant.class.getClassLoader()).getAllClasses().stream()
            .filter(each -> each.getName().startsWith("io.weft.simulation."))
            .<Class<?>>map(ClassPath.ClassInfo::load)
            .filter(
                each ->
                    Invariant.class.isAssignableFrom(each)
                        && !Modifier.isAbstract(each.getModifiers()))
            .toList();
    assertThat(found).contains(NeverAHang.class);
    return found;
  }
}
