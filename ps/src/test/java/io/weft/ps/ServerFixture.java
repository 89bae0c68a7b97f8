package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.net.Address;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.Schedule;
import io.weft.ps.client.ServerClient;
import io.weft.ps.keys.Partitions;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.server.ParameterServer;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Real servers, three unless a test asks otherwise, and clients that a test moves by hand. Every
 * number of a pushed gradient is the same, so every weight must be the same too, whichever server
 * holds it.
 */
final class ServerFixture {
  static final long GENERATION = 5;

  /** The sum of the gradients, and plain descent on their mean at the rate 1. */
  static final List<Table> TABLES =
      List.of(Table.sparse("sum", 2).withUpdate(Table.Update.SUMMED), Table.dense("descent", 7));

  final List<ParameterServer> servers = new ArrayList<>();
  final TaskState.Stage[] stages;
  private final List<Table> tables;
  private final Schedule schedule;
  private final List<MemoryLinks> links = new ArrayList<>();

  /** Servers that have had no orders. */
  ServerFixture(String mode, double quorum, int lanes, int batches) {
    this(TABLES, 3, settings(mode, quorum), new Schedule(lanes, 1, batches, 1000));
  }

  ServerFixture(List<Table> tables, int count, Settings settings, Schedule schedule) {
    this.tables = tables;
    this.schedule = schedule;
    stages = new TaskState.Stage[count];
    for (int i = 0; i < count; i++) {
      int index = i;
      servers.add(server(tables, settings, (generation, stage, cut) -> stages[index] = stage));
    }
  }

  /** Plain descent at the rate 1, with no penalty. */
  static Settings settings(String mode, double quorum) {
    return new Settings(
        Map.of(
            "weft.mode",
            mode,
            "weft.quorum",
            "" + quorum,
            "weft.optimizer",
            "sgd",
            "weft.learning-rate",
            "1",
            "weft.l2",
            "0"));
  }

  /** With no disk, and with loading done on the calling thread. */
  static ParameterServer server(String mode, double quorum, Server.Reporter reporter) {
    return server(TABLES, settings(mode, quorum), reporter);
  }

  private static ParameterServer server(
      List<Table> tables, Settings settings, Server.Reporter reporter) {
    return new ParameterServer(
        tables,
        settings,
        schedule -> new LearningSettings(settings, schedule.rows()),
        (shard, schedule, onProgress) -> {},
        null,
        new Background(null, Runnable::run, Runnable::run, new ProgressMonitor(() -> 0)),
        reporter);
  }

  /** Enough keys that every server has some. */
  static Parameters filled(float value) {
    Parameters numbers = new Parameters(TABLES, Partitions.ALL);
    LongStream.range(0, 24).forEach(numbers.keys()::add);
    numbers.fit();
    Arrays.fill(numbers.values(0), value);
    Arrays.fill(numbers.values(1), value);
    return numbers;
  }

  /** The one value that a table has throughout. */
  static float only(Parameters weights, int table) {
    float[] values = Arrays.copyOf(weights.values(table), weights.length(table));
    assertThat(values).containsOnly(values[0]);
    return values[0];
  }

  ServerFixture serving() {
    IntStream.range(0, servers.size()).forEach(server -> order(server, GENERATION));
    return this;
  }

  void order(int server, long generation) {
    servers
        .get(server)
        .onOrders(new Assignment.Serve(generation, server, servers.size(), schedule, null, null));
  }

  Client claim(long term, int... lanes) {
    return claimIn(GENERATION, term, lanes);
  }

  Client claimIn(long generation, long term, int... lanes) {
    Client client = new Client(generation, term, lanes);
    deliver();
    return client;
  }

  /** The rows that each server has applied. */
  List<Long> rows() {
    return servers.stream().map(server -> server.progress().rows()).toList();
  }

  float sum() {
    return only(claim(0).pull(WireFormat.LATEST), 0);
  }

  float descent() {
    return only(claim(0).pull(WireFormat.LATEST), 1);
  }

  private void deliver() {
    boolean any = true;
    while (any) {
      any = links.stream().anyMatch(MemoryLinks::deliverOne);
    }
  }

  /** A worker's session. Each call delivers all that can be delivered. */
  final class Client implements ServerClient.Listener {
    long[] cursors;
    int answers;
    boolean broken;
    private final MemoryLinks own = new MemoryLinks(servers);
    private final ServerClient session;

    private Client(long generation, long term, int[] lanes) {
      links.add(own);
      List<Address> addresses =
          IntStream.range(0, servers.size()).mapToObj(i -> new Address("memory", i)).toList();
      session =
          new ServerClient(
              own, new Assignment.Servers(generation, addresses), tables, term, lanes, this);
    }

    Client stall(Integer... indices) {
      own.stall(indices);
      deliver();
      return this;
    }

    void resume() {
      stall();
    }

    void push(int lane, long batch, long rows, float value) {
      push(lane, batch, rows, filled(value));
    }

    void push(int lane, long batch, long rows, Parameters gradient) {
      session.exchange(
          List.of(new BatchGradient(lane, 1, batch, rows, 0, gradient)),
          List.of(),
          WireFormat.LATEST);
      deliver();
    }

    Parameters pull(long step) {
      return pull(step, filled(Float.NaN));
    }

    Parameters pull(long step, Parameters weights) {
      session.exchange(List.of(), List.of(weights), step);
      deliver();
      return weights;
    }

    @Override
    public void onClaimed(long[] claimed) {
      cursors = claimed;
    }

    @Override
    public void onExchanged() {
      answers++;
    }

    @Override
    public void onBroken(String why) {
      broken = true;
    }
  }
}
