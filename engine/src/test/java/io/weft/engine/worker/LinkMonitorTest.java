package io.weft.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.SilentLink;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Link;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.aggregator.Aggregator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Pings and probes over real sockets, on a clock that the test moves. */
public class LinkMonitorTest {
  private static final long TICK_NANOS = 500_000_000;

  @Rule public final Timeout neverHang = Timeout.seconds(120);

  private final JobSecret secret = JobSecret.random();
  private final CompletableFuture<Void> crash = new CompletableFuture<>();
  private final Transport server = new Transport("server", secret, crash::completeExceptionally);
  private final Transport worker = new Transport("worker", secret, crash::completeExceptionally);
  private final AtomicLong nanos = new AtomicLong();
  private final ProgressMonitor progress = new ProgressMonitor(nanos::get);
  private final Semaphore heard = new Semaphore(0);
  private final AtomicInteger dials = new AtomicInteger();
  private final AtomicInteger framesSeenByOwner = new AtomicInteger();
  private final LinkMonitor monitor = new LinkMonitor(this::dial, progress);
  private Address address;

  @Before
  public void connect() throws Exception {
    Background background = new Background(null, Runnable::run, Runnable::run, progress);
    address = server.listen(Ports.any("localhost"), new Aggregator(null, null, background, null));
    worker.execute(
        () -> monitor.dial(address, (link, frame) -> framesSeenByOwner.incrementAndGet()));
    heard.acquire();
  }

  @After
  public void close() {
    worker.close();
    server.close();
    assertThat(crash).isNotDone();
  }

  @Test
  public void aServerThatHoldsNoModelYetAnswersEveryPing() throws InterruptedException {
    for (int second = 0; second < 20; second++) {
      assertThat(tick(2, TICK_NANOS)).isEmpty();
      heard.acquire();
    }

    assertThat(dials).hasValue(1);
    assertThat(framesSeenByOwner).hasValue(0);
  }

  @Test
  public void aPausedServerIsReportedUntilItWakes() throws InterruptedException {
    Semaphore pause = new Semaphore(0);
    server.execute(pause::acquireUninterruptibly);

    List<SilentLink> whilePaused = tick(20, TICK_NANOS);
    pause.release();
    heard.acquire();

    assertThat(whilePaused).containsExactly(new SilentLink(address, 10_000, false));
    assertThat(tick(1, TICK_NANOS)).isEmpty();
  }

  @Test
  public void aLongBatchIsNoSilence() {
    assertThat(tick(1, 600 * TICK_NANOS)).isEmpty();
  }

  private List<SilentLink> tick(int times, long each) {
    return CompletableFuture.supplyAsync(
            () -> {
              for (int i = 0; i < times; i++) {
                nanos.addAndGet(each);
                monitor.onTick();
              }
              return progress.heartbeat(1, null).silentLinks();
            },
            worker)
        .join();
  }

  private Link dial(Address to, Link.Listener listener) {
    dials.incrementAndGet();
    return worker.dial(
        to,
        new Link.Listener() {
          @Override
          public void onOpen(Link link) {
            listener.onOpen(link);
            heard.release();
          }

          @Override
          public void onFrame(Link link, ByteBuf frame) {
            listener.onFrame(link, frame);
            heard.release();
          }
        });
  }
}
