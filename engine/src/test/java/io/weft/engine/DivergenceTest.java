package io.weft.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.features.Encoding;
import io.weft.core.features.LaneProfile;
import io.weft.core.net.Address;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.Schedule;
import io.weft.data.schema.Rows;
import io.weft.engine.gradient.GradientTraining;
import io.weft.engine.input.Input;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.ps.server.ParameterServer;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** A worker and a server, linked in memory, on one row whose feature may be too large. */
public class DivergenceTest {
  private final Model model =
      Model.load("logistic", Map.of(), Shape.UNKNOWN, getClass().getClassLoader());
  private final Settings settings =
      new Settings(Map.of("weft.mode", "sync", "weft.optimizer", "sgd"));
  private final ProgressMonitor monitor = new ProgressMonitor(() -> 0);
  private final ParameterServer server =
      new ParameterServer(
          model.tables(),
          settings,
          schedule -> new LearningSettings(settings, schedule.rows()),
          (shard, schedule, onProgress) -> {},
          null,
          new Background(null, Runnable::run, Runnable::run, monitor),
          (generation, stage, cut) -> {});
  private final MemoryLinks links = new MemoryLinks(server);

  @Test
  public void aModestFeatureTrainsToTheEnd() {
    train(1);
    assertThat(server.progress().rows()).isEqualTo(3);
    assertThat(server.progress().loss()).isLessThan(Math.log(2));
  }

  @Test
  public void aLossThatIsNotANumberIsFatalAndItsGradientIsNeverSent() {
    assertThatThrownBy(() -> train(1e30f))
        .isInstanceOf(FatalException.class)
        .hasMessage(
            "Training diverged: the loss became NaN in epoch 2. Lower --learning-rate, or scale the"
                + " features down.");
    links.deliver();
    assertThat(server.progress().rows()).isEqualTo(1);
  }

  private void train(float feature) {
    Schedule schedule = new Schedule(1, 3, 1, 1);
    server.onOrders(new Assignment.Serve(1, 0, 1, schedule, null, null));
    Input input = new OneRow(feature);
    Assignment.Servers servers = new Assignment.Servers(1, List.of(new Address("memory", 0)));
    WorkerContext context = TestContexts.of(settings, model, input, links, monitor);
    new GradientTraining(
            context, new Assignment.Train(List.of(input.survey(0)), servers, schedule), 1)
        .open();
    links.deliver();
  }

  private record OneRow(float feature) implements Input {
    @Override
    public void hold(List<Integer> lanes) {}

    @Override
    public LaneRowCounts survey(int lane) {
      return new LaneRowCounts(lane, List.of(1), List.of(), 1, 0, null, 0);
    }

    @Override
    public void adopt(Encoding encoding) {}

    @Override
    public LaneProfile profile(LaneRowCounts lane) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void readTraining(LaneRowCounts lane, int epoch, long from, long to, Rows into) {
      into.clear();
      into.addEntry(7, feature);
      into.endRow(1, 1);
    }

    @Override
    public void readValidation(LaneRowCounts lane, long from, long to, Rows into) {
      into.clear();
    }
  }
}
