package io.weft.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.features.LaneProfile;
import io.weft.core.features.Packed;
import io.weft.core.features.RunningMoments;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.input.Input;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Test;

public class TrainingHandlerTest {
  @Test
  public void smallProfilesComeTogetherAndLargeOnesFewAtATime() throws IOException {
    assertThat(lanesProfiled(10)).containsExactly(0, 1, 2, 3);
    assertThat(lanesProfiled(12_000)).containsExactly(0, 1);
    assertThat(lanesProfiled(100_000)).containsExactly(0);
  }

  private static List<Integer> lanesProfiled(int categories) throws IOException {
    Map<String, Long> counts =
        IntStream.range(0, categories).boxed().collect(Collectors.toMap(i -> "c" + i, i -> 1L));
    Input input =
        (Input)
            Proxy.newProxyInstance(
                Input.class.getClassLoader(),
                new Class<?>[] {Input.class},
                (proxy, method, arguments) ->
                    new LaneProfile(
                        ((LaneRowCounts) arguments[0]).lane(),
                        1,
                        1,
                        Map.of(),
                        RunningMoments.NONE,
                        1,
                        Packed.NONE,
                        Map.of(),
                        Packed.NONE,
                        Map.of(),
                        Map.of(0, counts)));
    List<LaneRowCounts> lanes =
        IntStream.range(0, 4)
            .mapToObj(lane -> new LaneRowCounts(lane, List.of(1), List.of(), 1, 0, null, 0))
            .toList();
    List<PassResult> results = new ArrayList<>();
    new TrainingHandler(null, input, new TaskThreads(1), null)
        .start(new Message.Orders(1, 1, new Assignment.Profile(lanes), null), results::add);
    return ((PassResult.Profiled) Iterables.getOnlyElement(results))
        .lanes().stream().map(LaneProfile::lane).toList();
  }
}
