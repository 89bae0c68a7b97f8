package io.weft.engine;

import io.weft.engine.rows.Input;
import io.weft.engine.rows.Workshop;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.control.Duty;
import io.weft.core.control.FatalException;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.Schedule;
import io.weft.core.control.Vitals;
import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.settings.Settings;
import io.weft.data.Rows;
import io.weft.models.Model;
import io.weft.ps.Background;
import io.weft.ps.Discipline;
import io.weft.ps.ParameterServer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.Test;

/** A worker and a server, linked in memory, on one row whose feature may be too large. */
public class DivergenceTest {
  private final Model model = Model.load("logistic", Map.of(), getClass().getClassLoader());
  private final Settings settings =
      new Settings(Map.of("weft.mode", "sync", "weft.optimizer", "sgd"));
  private final Vitals vitals = new Vitals(() -> 0);
  private final Queue<Runnable> deliveries = new ArrayDeque<>();
  private final ParameterServer server =
      new ParameterServer(
          model.tables(),
          settings,
          new Background(null, Runnable::run, Runnable::run, vitals),
          (generation, stage, cut) -> {});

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
    deliver();
    assertThat(server.progress().rows()).isEqualTo(1);
  }

  private void train(float feature) {
    Schedule schedule = new Schedule(1, 3, 1, 1);
    server.onOrders(new Duty.Serve(1, 0, 1, schedule, null, null));
    Input input = new OneRow(feature);
    Duty.Servers servers = new Duty.Servers(1, List.of(new Address("memory", 0)));
    new Worker(new Workshop(model, Discipline.SYNC, input, this::dial, vitals), null, state -> {})
        .onOrders(1, new Duty.Train(List.of(input.survey(0)), servers, schedule));
    deliver();
  }

  private void deliver() {
    while (!deliveries.isEmpty()) {
      deliveries.remove().run();
    }
  }

  private Link dial(Address address, Link.Listener listener) {
    Link link = new End(deliveries, listener, server);
    deliveries.add(() -> listener.onOpen(link));
    return link;
  }

  private record End(Queue<Runnable> deliveries, Link.Listener near, Link.Listener far)
      implements Link {
    @Override
    public ByteBuf frame(int expectedBytes) {
      return Unpooled.buffer(expectedBytes);
    }

    @Override
    public void send(ByteBuf frame) {
      deliveries.add(() -> far.onFrame(new End(deliveries, far, near), frame));
    }

    @Override
    public void close() {}
  }

  private record OneRow(float feature) implements Input {
    @Override
    public void hold(List<Integer> lanes) {}

    @Override
    public LaneCensus survey(int lane) {
      return new LaneCensus(lane, List.of(1), List.of(), List.of());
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
