package io.weft.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.control.Duty;
import io.weft.core.control.Encoding;
import io.weft.core.control.FatalException;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.LaneProfile;
import io.weft.core.control.Schedule;
import io.weft.core.control.Vitals;
import io.weft.core.net.Address;
import io.weft.core.settings.Settings;
import io.weft.data.Rows;
import io.weft.engine.gradient.GradientMethod;
import io.weft.engine.rows.Input;
import io.weft.engine.rows.Workshop;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.ps.Background;
import io.weft.ps.ParameterServer;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** A worker and a server, linked in memory, on one row whose feature may be too large. */
public class DivergenceTest {
  private final Model model =
      Model.load("logistic", Map.of(), Shape.UNKNOWN, getClass().getClassLoader());
  private final Settings settings =
      new Settings(Map.of("weft.mode", "sync", "weft.optimizer", "sgd"));
  private final Vitals vitals = new Vitals(() -> 0);
  private final ParameterServer server =
      new ParameterServer(
          model.tables(),
          settings,
          shard -> {},
          new Background(null, Runnable::run, Runnable::run, vitals),
          (generation, stage, cut) -> {});
  private final Wires wires = new Wires(server);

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
            "The loss became NaN in epoch 2. Lower --learning-rate, or scale the features down.");
    wires.deliver();
    assertThat(server.progress().rows()).isEqualTo(1);
  }

  private void train(float feature) {
    Schedule schedule = new Schedule(1, 3, 1, 1);
    server.onOrders(new Duty.Serve(1, 0, 1, schedule, null, null));
    Input input = new OneRow(feature);
    Duty.Servers servers = new Duty.Servers(1, List.of(new Address("memory", 0)));
    new GradientMethod(new Workshop(settings, model, input, wires, vitals), null)
        .train(new Duty.Train(List.of(input.survey(0)), servers, schedule), 1);
    wires.deliver();
  }

  private record OneRow(float feature) implements Input {
    @Override
    public void hold(List<Integer> lanes) {}

    @Override
    public LaneCensus survey(int lane) {
      return new LaneCensus(lane, List.of(1), List.of(), 0, null);
    }

    @Override
    public void adopt(Encoding encoding) {}

    @Override
    public LaneProfile profile(LaneCensus lane) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void readTraining(LaneCensus lane, int epoch, long from, long to, Rows into) {
      into.clear();
      into.addEntry(7, feature);
      into.endRow(1, 1);
    }

    @Override
    public void readValidation(LaneCensus lane, long from, long to, Rows into) {
      into.clear();
    }
  }
}
