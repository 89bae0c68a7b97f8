package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Assignment;
import io.weft.core.control.ServerProgress;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import io.weft.core.training.Schedule;
import io.weft.ps.client.ServerClient;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.server.ParameterServer;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Several servers and clients in one JVM, each with its own thread and real sockets. */
@RunWith(Parameterized.class)
public class LoopbackTest {
  private static final int SERVERS = 3;
  private static final int LANES = 4;
  private static final int BATCHES = 40;

  @Rule public final Timeout neverHang = Timeout.seconds(120);

  @Parameterized.Parameter(0)
  public String mode;

  @Parameterized.Parameter(1)
  public double quorum;

  private final JobSecret secret = JobSecret.random();
  private final List<Transport> transports = new ArrayList<>();
  private final CompletableFuture<Void> crash = new CompletableFuture<>();

  @Parameterized.Parameters(name = "{0} {1}")
  public static Object[][] modes() {
    return new Object[][] {{"async", 1.0}, {"sync", 1.0}, {"sync", 0.5}};
  }

  @After
  public void closeAll() {
    transports.forEach(Transport::close);
  }

  @Test
  public void everyBatchReachesEveryServerOnce() throws Exception {
    List<Address> addresses = new ArrayList<>();
    List<Supplier<CompletableFuture<ServerProgress>>> progress = new ArrayList<>();
    for (int index = 0; index < SERVERS; index++) {
      Transport thread = transport();
      ParameterServer server = ServerFixture.server(mode, quorum, (generation, stage, cut) -> {});
      Assignment orders =
          new Assignment.Serve(
              1, index, SERVERS, new Schedule(LANES, 2, BATCHES / 2, 240), null, null);
      thread.execute(() -> server.onOrders(orders));
      addresses.add(thread.listen(Ports.any("localhost"), server));
      progress.add(() -> CompletableFuture.supplyAsync(server::progress, thread));
    }
    Assignment.Servers servers = new Assignment.Servers(1, addresses);

    List<LaneWorker> workers =
        IntStream.range(0, LANES).mapToObj(lane -> new LaneWorker(servers, lane)).toList();
    workers.forEach(worker -> await(worker.done));

    LaneWorker reader = new LaneWorker(servers, 0);
    await(reader.done);
    assertThat(ServerFixture.only(reader.weights, 0))
        .isEqualTo((1 + 2 + 3 + 4) * (BATCHES * (BATCHES + 1) / 2));
    for (Supplier<CompletableFuture<ServerProgress>> server : progress) {
      assertThat(await(server.get()))
          .extracting(ServerProgress::rows, ServerProgress::epochsDone, ServerProgress::loss)
          .containsExactly(480L, 2, 0.5);
    }
  }

  private <T> T await(CompletableFuture<T> result) {
    CompletableFuture.anyOf(result, crash).join();
    return result.join();
  }

  private Transport transport() {
    Transport transport = new Transport("test", secret, crash::completeExceptionally);
    transports.add(transport);
    return transport;
  }

  /** Takes a lane from its cursor to its end, and then reads the weights. */
  private final class LaneWorker implements ServerClient.Listener {
    final CompletableFuture<Void> done = new CompletableFuture<>();
    final Parameters weights = ServerFixture.filled(Float.NaN);
    private final int lane;
    private ServerClient client;
    private long next;

    LaneWorker(Assignment.Servers servers, int lane) {
      this.lane = lane;
      Transport thread = transport();
      thread.execute(
          () ->
              client =
                  new ServerClient(
                      thread, servers, ServerFixture.TABLES, 1, new int[] {lane}, this));
    }

    @Override
    public void onClaimed(long[] cursors) {
      next = cursors[0];
      onExchanged();
    }

    @Override
    public void onExchanged() {
      long batch = next++;
      if (batch > BATCHES) {
        done.complete(null);
        return;
      }
      BatchGradient push =
          new BatchGradient(lane, 1, batch, 3, 1.5, ServerFixture.filled((lane + 1) * (batch + 1)));
      client.exchange(
          batch < BATCHES ? List.of(push) : List.of(), List.of(weights), WireFormat.LATEST);
    }

    @Override
    public void onBroken(String why) {
      done.completeExceptionally(new AssertionError("The session of lane " + lane + " broke."));
    }
  }
}
