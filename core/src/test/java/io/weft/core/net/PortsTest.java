package io.weft.core.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Real ports on loopback, below those that the kernel hands out by itself. */
public class PortsTest {
  @Rule public final Timeout neverHang = Timeout.seconds(120);

  private final int from = ThreadLocalRandom.current().nextInt(20_000, 29_000);
  private final int to = from + 39;
  private final Ports ports =
      Ports.of("localhost", new Settings(Map.of()).with(Options.PORTS, from + "-" + to));
  private final List<ServerSocketChannel> held = Collections.synchronizedList(new ArrayList<>());

  @After
  public void release() throws IOException {
    for (ServerSocketChannel socket : held) {
      socket.close();
    }
  }

  @Test
  public void rivalsGetDifferentPortsInsideTheRange() throws Exception {
    ExecutorService rivals = Executors.newFixedThreadPool(8);
    Callable<Boolean> reserve = () -> held.add(ports.reserve());
    try {
      for (Future<Boolean> reserved : rivals.invokeAll(Collections.nCopies(24, reserve))) {
        reserved.get();
      }
    } finally {
      rivals.shutdown();
    }

    assertThat(held.stream().map(socket -> socket.socket().getLocalPort()))
        .hasSize(24)
        .doesNotHaveDuplicates()
        .allSatisfy(port -> assertThat(port).isBetween(from, to));
  }

  @Test
  public void aRangeThatIsUsedUpNamesTheNodeTheRangeAndTheOption() {
    useUp();
    Ports ofNode = Ports.of("node7", new Settings(Map.of()).with(Options.PORTS, from + "-" + to));

    assertThatThrownBy(ofNode.onLoopback()::choose)
        .isInstanceOf(NoFreePortException.class)
        .hasMessageContainingAll("node7", "--ports " + from + "-" + to);
  }

  @Test
  public void aTransportFindsTheOnlyFreePortAndServesThere() throws Exception {
    useUp();
    int free = held.get(0).socket().getLocalPort();
    held.get(0).close();
    CompletableFuture<Link> served = new CompletableFuture<>();

    try (Transport transport =
        new Transport("test", JobSecret.random(), served::completeExceptionally)) {
      Address address = transport.listen(ports, (link, frame) -> served.complete(link));
      transport.dial(address, new Greeter());

      assertThat(address).isEqualTo(new Address("localhost", free));
      assertThat(served.get().localAddress()).isEqualTo(Hosts.toBind("localhost"));
    }
  }

  @Test
  public void noNameOfThisMachineCountsAsAnotherNode() {
    assertThat(Hosts.localAddressTowards(List.of("localhost", "127.0.1.1"))).isEmpty();
  }

  @Test
  public void aRealNodeListensEverywhereWhateverItsNameMeansThere() {
    assertThat(Hosts.toBind("node7")).isEqualTo("0.0.0.0");
  }

  @Test
  public void aRangeIsTwoUnprivilegedPortsInOrder() {
    Settings none = new Settings(Map.of());
    assertThat(none.find(Options.PORTS)).isEmpty();
    assertThat(none.with(Options.PORTS, "1024-65535").get(Options.PORTS).size()).isEqualTo(64_512);
    assertThat(none.with(Options.PORTS, "3000 - 3000").get(Options.PORTS)).hasToString("3000-3000");
    for (String bad :
        List.of("3000", "3000-", "-3000", "3001-3000", "80-3000", "3000-65536", "a-b", "1-2-3")) {
      assertThatThrownBy(() -> none.with(Options.PORTS, bad).get(Options.PORTS))
          .as(bad)
          .hasMessageContainingAll("--ports", "FROM-TO");
    }
  }

  private void useUp() {
    assertThatThrownBy(
            () -> {
              for (int i = from; i <= to + 1; i++) {
                held.add(ports.reserve());
              }
            })
        .isInstanceOf(NoFreePortException.class);
  }

  private static final class Greeter implements Link.Listener {
    @Override
    public void onOpen(Link link) {
      link.send(link.frame(0));
    }

    @Override
    public void onFrame(Link link, ByteBuf frame) {}
  }
}
