package io.weft.engine.aggregator;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.control.TaskState.Stage;
import io.weft.core.net.Link;
import io.weft.core.net.Pings;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.task.ActivityMeter;
import io.weft.core.task.Background;
import io.weft.core.task.Server;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one server of a job that trains in rounds. To the master it is like a parameter server: it
 * serves nothing until it is told its generation and its checkpoint. Being alone, it can write a
 * checkpoint at any moment.
 */
public final class Aggregator implements Server {
  private final Background.Work<byte[]> firstState;
  private final Function<AggregationProtocol.AggregatorContext, AggregationProtocol> procedures;
  private final Background background;
  private final Reporter reporter;
  private final ActivityMeter meter;
  private long generation;
  private @Nullable AggregatorGeneration session;
  private @Nullable CutState cut;

  /** {@code firstState} is what a job without a checkpoint starts from. */
  public Aggregator(
      Background.Work<byte[]> firstState,
      Function<AggregationProtocol.AggregatorContext, AggregationProtocol> procedures,
      Background background,
      Reporter reporter) {
    this.firstState = firstState;
    this.procedures = procedures;
    this.background = background;
    this.reporter = reporter;
    this.meter = new ActivityMeter(background.monitor()::nowMillis);
  }

  @Override
  public void onOrders(Assignment assignment) {
    meter.onOrders();
    if (!(assignment instanceof Assignment.Serve serve)) {
      return;
    }
    if (serve.generation() > generation) {
      load(serve);
    } else if (session != null
        && serve.cut() != null
        && (cut == null || cut.id() != serve.cut().id())) {
      save(session, serve.cut());
    }
  }

  @Override
  public void onTick() {
    if (session != null) {
      session.protocol().onTick();
    }
  }

  @Override
  public @Nullable ServerProgress progress() {
    return session == null ? null : session.state().progress(generation, session.schedule(), meter);
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    if (Pings.answer(link, frame)) {
      return;
    }
    AggregatorMessage.Received received = AggregatorMessage.read(frame);
    if (session == null
        || (received.message() instanceof AggregatorMessage.Join join
            && join.generation() != generation)) {
      link.close();
    } else {
      session.onMessage(link, received.message(), received.bytes());
    }
  }

  @Override
  public void onClose(Link link) {
    if (session != null) {
      session.onClose(link);
    }
  }

  private void load(Assignment.Serve serve) {
    if (session != null) {
      session.protocol().close();
    }
    generation = serve.generation();
    session = null;
    cut = null;
    report();
    String checkpoint = serve.checkpoint();
    background.run(
        () ->
            checkpoint == null
                ? new AggregatorState(firstState.run(), List.of(), List.of(), false)
                : AggregatorState.read(background.disk(), checkpoint, serve.schedule().end()),
        state -> {
          if (generation == serve.generation()) {
            session =
                new AggregatorGeneration(serve.schedule(), state, procedures, this::onAdvance);
            report();
          }
        },
        e -> {
          if (!(e instanceof DamagedCheckpointException)) {
            throw new UncheckedIOException(e);
          }
          if (generation == serve.generation()) {
            reporter.onState(generation, new Stage.Damaged(String.valueOf(e.getMessage())), null);
          }
        });
  }

  private void save(AggregatorGeneration live, Assignment.Cut ordered) {
    AggregatorState state = live.state();
    cut = new CutState.Writing(ordered.id());
    report();
    background.run(
        () -> background.disk().write(ordered.folder(), AggregatorState.FILE, state::writeTo),
        part -> onSaved(new CutState.Written(ordered.id(), part, state.position(live.schedule()))),
        e -> onSaved(new CutState.Dropped(ordered.id(), e.toString(), false)));
  }

  private void onSaved(CutState outcome) {
    if (cut != null && cut.id() == outcome.id()) {
      cut = outcome;
      report();
    }
  }

  private void onAdvance() {
    meter.onApplied();
    if (session != null && session.state().done()) {
      report();
    }
  }

  private void report() {
    if (session == null) {
      reporter.onState(generation, new Stage.Empty(), null);
    } else {
      reporter.onState(
          generation, session.state().done() ? new Stage.Finished() : new Stage.Serving(), cut);
    }
  }
}
