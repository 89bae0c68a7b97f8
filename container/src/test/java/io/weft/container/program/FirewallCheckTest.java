package io.weft.container.program;

import static io.weft.container.program.FirewallCheck.UNANSWERED_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.Assume.assumeTrue;

import com.google.common.io.Closer;
import io.weft.core.control.Failure;
import io.weft.core.settings.PortRange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** A listener of the test's own whose queue is full drops requests, as a firewall does. */
public class FirewallCheckTest {
  private static final PortRange ELSEWHERE = new PortRange(1024, 1030);
  private static final List<ProcessHandle> THIS_PROCESS = List.of(ProcessHandle.current());

  private final Closer sockets = Closer.create();
  private int port;

  @Before
  public void dialAListenerThatDoesNotAnswer() throws IOException {
    assumeTrue("Skipped: needs Linux's socket tables", Files.exists(Path.of("/proc/net/tcp")));
    ServerSocket full =
        sockets.register(new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1")));
    port = full.getLocalPort();
    for (int i = 0; i < 8; i++) {
      SocketChannel socket = sockets.register(SocketChannel.open());
      socket.configureBlocking(false);
      socket.connect(full.getLocalSocketAddress());
    }
  }

  @After
  public void close() throws IOException {
    sockets.close();
  }

  @Test
  public void aFirstStartThatWaitsOutsideTheRangeFailsTheJobByName() {
    Failure failure = afterTheLimit(ELSEWHERE, "localhost", true, THIS_PROCESS).orElseThrow();

    assertThat(failure.kind()).isEqualTo(Failure.Kind.FATAL);
    assertThat(failure.cause()).contains("localhost on port " + port, "--ports 1024-1030");
  }

  @Test
  public void aLaterStartTriesAnotherNode() {
    assertThat(afterTheLimit(ELSEWHERE, "localhost", false, THIS_PROCESS).map(Failure::kind))
        .contains(Failure.Kind.NODE);
  }

  @Test
  public void aWaitInsideTheRangeOrWithoutOneTriesAnotherNode() {
    for (PortRange range : Arrays.asList(new PortRange(port, port), null)) {
      Failure failure = afterTheLimit(range, "localhost", true, THIS_PROCESS).orElseThrow();

      assertThat(failure.kind()).isEqualTo(Failure.Kind.NODE);
      assertThat(failure.cause()).endsWith("localhost on port " + port);
    }
  }

  @Test
  public void aWaitForAStrangerOrOfAnotherProcessIsLeftAlone() {
    assertThat(afterTheLimit(ELSEWHERE, "127.0.0.2", true, THIS_PROCESS)).isEmpty();
    assertThat(afterTheLimit(ELSEWHERE, "localhost", true, List.of())).isEmpty();
  }

  @Test
  public void aWaitThatHasEndedIsForgotten() throws IOException {
    FirewallCheck check =
        new FirewallCheck(ELSEWHERE, List.of("localhost"), true, () -> THIS_PROCESS);
    assertThat(check.blocked(Duration.ZERO)).isEmpty();
    sockets.close();

    assertThat(check.blocked(UNANSWERED_LIMIT)).isEmpty();
  }

  private static Optional<Failure> afterTheLimit(
      PortRange range, String peer, boolean firstStart, List<ProcessHandle> processes) {
    FirewallCheck check = new FirewallCheck(range, List.of(peer), firstStart, () -> processes);
    assertThat(check.blocked(Duration.ZERO)).isEmpty();
    assertThat(check.blocked(UNANSWERED_LIMIT.dividedBy(2))).isEmpty();
    return check.blocked(UNANSWERED_LIMIT);
  }
}
