package io.weft.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.primitives.Doubles;
import io.weft.api.Batch;
import io.weft.api.PassTrainer;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Values;
import io.weft.core.control.Assignment;
import io.weft.core.control.SilentLink;
import io.weft.core.control.TaskState;
import io.weft.core.features.Encoding;
import io.weft.core.features.LaneProfile;
import io.weft.core.job.JobType;
import io.weft.core.net.Address;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.Rows;
import io.weft.engine.aggregator.Aggregator;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.aggregator.PassAggregation;
import io.weft.engine.aggregator.PassNumbers;
import io.weft.engine.input.Input;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.LinkMonitor;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Test;

/**
 * The real aggregator and the real workers, on passes whose result shows any lane lost, repeated or
 * moved.
 */
public class PassesTest {
  private static final int LANES = 6;
  private static final int PASSES = 5;
  private static final Schedule SCHEDULE = new Schedule(LANES, PASSES, 1, LANES);
  private static final Settings SETTINGS = new Settings(Map.of());

  private long nanos;
  private final ProgressMonitor progress = new ProgressMonitor(() -> nanos);
  private final MemoryDisk disk = new MemoryDisk();
  private final Background background =
      new Background(disk, Runnable::run, Runnable::run, progress);
  private final Aggregator aggregator =
      new Aggregator(
          () -> new byte[0],
          context -> new PassAggregation(context, new Chain(), 1, background),
          background,
          this::onState);
  private final TrainingKind kind =
      TrainingKind.of(new JobType.Training(TrainingMethod.PASSES, Target.CLUSTER, null));
  private final MemoryLinks links = new MemoryLinks(aggregator);
  private final List<Activity> workers = new ArrayList<>();
  private TaskState.Stage stage;
  private long generation;
  private long stamp;

  @Test
  public void theStateIsTheSameHoweverLanesMoveAndTheAggregatorRollsBack() {
    serve(null);
    assignLanes(new Random(0), false);
    links.deliver();
    double[] withoutFaults = stateIn(save());
    assertThat(withoutFaults).hasSize(PASSES * LANES).doesNotHaveDuplicates();

    for (int seed = 1; seed <= 200; seed++) {
      Random random = new Random(seed);
      serve(null);
      String checkpoint = null;
      for (int fault = 0; fault < 6; fault++) {
        // Old owners are often left running, as if they had been given up and had woken.
        assignLanes(random, random.nextBoolean());
        links.deliver(random.nextInt(25));
        if (random.nextInt(3) == 0) {
          checkpoint = save();
        }
        if (random.nextInt(3) == 0) {
          serve(checkpoint);
        }
      }
      assignLanes(random, false);
      links.deliver();

      assertThat(stage).as("seed " + seed).isInstanceOf(TaskState.Stage.Finished.class);
      assertThat(stateIn(save())).as("seed " + seed).isEqualTo(withoutFaults);
      assertThat(aggregator.progress().rows()).isEqualTo(PASSES * LANES);
    }
  }

  @Test
  public void aBlockedAggregatorIsReportedAndADeadConnectionIsReplaced() {
    LinkMonitor monitor = new LinkMonitor(links, progress);
    Address address = new Address("memory", 0);
    WorkerContext context = contextOf(monitor);
    serve(null);
    // The other lanes have no worker, so the aggregator waits in the middle of a pass.
    workers.add(
        kind.train(
            context,
            new Assignment.Train(
                List.of(context.input().survey(0)),
                new Assignment.Servers(generation, List.of(address)),
                SCHEDULE),
            ++stamp));
    assertThat(silenceAfter(60, monitor)).isEmpty();

    links.sever();
    links.block(true);
    assertThat(silenceAfter(8, monitor))
        .extracting(SilentLink::server, SilentLink::reachable)
        .containsExactly(tuple(address, false));

    links.block(false);
    assertThat(silenceAfter(15, monitor)).extracting(SilentLink::reachable).containsExactly(true);
    assertThat(silenceAfter(30, monitor)).isEmpty();
  }

  @Test
  public void aJoinThatArrivesLateOnAnAbandonedLinkDoesNotShutItsWorkerOut() {
    serve(null);
    WorkerContext context = contextOf(links);
    Address address = new Address("memory", 0);
    List<LaneRowCounts> lanes =
        IntStream.range(0, LANES).mapToObj(context.input()::survey).toList();
    Assignment.Servers servers = new Assignment.Servers(generation, List.of(address));
    workers.add(kind.train(context, new Assignment.Train(lanes, servers, SCHEDULE), ++stamp));
    links.deliver(2);

    Link abandoned = links.dial(address, (link, frame) -> {});
    new AggregatorMessage.Join(generation, stamp, LaneRowCounts.numbers(lanes), LANES, null)
        .sendOn(abandoned, new byte[0]);
    abandoned.close();
    silenceAfter(1, new LinkMonitor(links, progress));

    assertThat(stage).isInstanceOf(TaskState.Stage.Finished.class);
  }

  private List<SilentLink> silenceAfter(int seconds, LinkMonitor monitor) {
    for (int tick = 0; tick < 10 * seconds; tick++) {
      links.deliver();
      nanos += 100_000_000;
      monitor.onTick();
      workers.forEach(Activity::onTick);
    }
    return progress.heartbeat(1, null).silentLinks();
  }

  private WorkerContext contextOf(Dialer dialer) {
    return TestContexts.of(
        SETTINGS, new Model(new Chain(), List.of()), new LaneNumbers(), dialer, progress);
  }

  private void serve(String checkpoint) {
    aggregator.onOrders(new Assignment.Serve(++generation, 0, 1, SCHEDULE, checkpoint, null));
  }

  private String save() {
    String folder = "checkpoint-" + ++stamp;
    aggregator.onOrders(
        new Assignment.Serve(
            generation, 0, 1, SCHEDULE, null, new Assignment.Cut(stamp, folder, 0, null, false)));
    return folder;
  }

  private void assignLanes(Random random, boolean closeOld) {
    if (closeOld) {
      workers.forEach(Activity::close);
      workers.clear();
    }
    int count = 1 + random.nextInt(3);
    WorkerContext context = contextOf(links);
    Assignment.Servers servers =
        new Assignment.Servers(generation, List.of(new Address("memory", 0)));
    IntStream.range(0, LANES)
        .mapToObj(context.input()::survey)
        .collect(Collectors.groupingBy(lane -> random.nextInt(count)))
        .values()
        .forEach(
            lanes ->
                workers.add(
                    kind.train(context, new Assignment.Train(lanes, servers, SCHEDULE), ++stamp)));
  }

  private void onState(long ofGeneration, TaskState.Stage newStage, TaskState.CutState cut) {
    stage = newStage;
    if (cut instanceof TaskState.CutState.Written written) {
      disk.commit("checkpoint-" + written.id(), written.position());
    }
  }

  /** Appends each lane's value, which depends on its row, its randomness and the whole state. */
  private static final class Chain implements PassTrainer {
    @Override
    public double[] scan(double[] state, Iterable<Batch> lane, RandomGenerator random) {
      return new double[] {
        lane.iterator().next().value(0) + random.nextDouble() + Arrays.hashCode(state)
      };
    }

    @Override
    public Merged merge(double[] state, List<double[]> values, RandomGenerator random) {
      return new Merged(
          Doubles.concat(state, Doubles.concat(values.toArray(double[][]::new))), 1, false);
    }

    @Override
    public Target target() {
      return Target.CLUSTER;
    }

    @Override
    public List<Table> tables(Setup setup) {
      return List.of();
    }

    @Override
    public void finish(double[] state, Values weights) {}

    @Override
    public void predict(Batch batch, Values weights, float[] scores) {}
  }

  /** Each lane has one row, which holds the lane's number. */
  private static final class LaneNumbers implements Input {
    @Override
    public LaneRowCounts survey(int lane) {
      return new LaneRowCounts(lane, List.of(1), List.of(), 1, 0, null, 0);
    }

    @Override
    public void readTraining(LaneRowCounts lane, int epoch, long from, long to, Rows into) {
      into.clear();
      into.addEntry(0, lane.lane());
      into.endRow(0, 1);
    }

    @Override
    public void hold(List<Integer> lanes) {}

    @Override
    public void adopt(Encoding encoding) {}

    @Override
    public LaneProfile profile(LaneRowCounts lane) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void readValidation(LaneRowCounts lane, long from, long to, Rows into) {}
  }

  /** It follows the format's version. */
  private double[] stateIn(String checkpoint) {
    byte[] file = disk.files(checkpoint).get("state");
    return PassNumbers.unpack(Arrays.copyOfRange(file, Integer.BYTES, file.length));
  }
}
