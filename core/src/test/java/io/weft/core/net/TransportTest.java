package io.weft.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.Assume.assumeTrue;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.embedded.EmbeddedChannel;
import io.weft.core.control.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.input.TeeInputStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Real sockets, all the test's own and on loopback. */
public class TransportTest {
  @Rule public final Timeout neverHang = Timeout.seconds(120);

  private final JobSecret secret = JobSecret.random();
  private final BlockingQueue<Throwable> crashes = new LinkedBlockingQueue<>();
  private final List<Transport> transports = new ArrayList<>();
  private final Ear server = new Ear();
  private final Ear client = new Ear();

  @After
  public void closeAll() {
    transports.forEach(Transport::close);
    assertThat(crashes).isEmpty();
  }

  @Test
  public void framesArriveWholeAndInOrderBothWays() throws Exception {
    Link link = connect();
    Random random = new Random(1);
    List<byte[]> sent = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      sent.add(bytes(random, random.nextInt(1 << random.nextInt(17))));
      send(link, sent.get(i));
      send(server.opened.get(), sent.get(i));
    }
    for (byte[] frame : sent) {
      assertThat(Arrays.mismatch(server.frames.take(), frame)).isEqualTo(-1);
      assertThat(Arrays.mismatch(client.frames.take(), frame)).isEqualTo(-1);
    }
  }

  @Test
  public void aFrameFarLargerThanASocketsBufferArrivesWhole() throws Exception {
    Link link = connect();
    byte[] large = bytes(new Random(2), 24 << 20);
    send(link, large);
    send(link, new byte[] {7});
    assertThat(Arrays.mismatch(server.frames.take(), large)).isEqualTo(-1);
    assertThat(server.frames.take()).containsExactly(7);
  }

  @Test
  public void largeFramesInFlightTogetherNeverShareABuffer() throws Exception {
    Link link = connect();
    Random random = new Random(5);
    for (int round = 0; round < 5; round++) {
      List<byte[]> sent =
          Stream.generate(() -> bytes(random, random.nextInt(4 << 20))).limit(8).toList();
      sent.forEach(frame -> send(link, frame));
      for (byte[] frame : sent) {
        assertThat(Arrays.mismatch(server.frames.take(), frame)).isEqualTo(-1);
      }
    }
  }

  @Test
  public void underTlsFramesArriveAndNothingOnTheWireShowsThem() throws Exception {
    JobSecret encrypting = secret.withTls();
    Address address = transport(encrypting).listen(Ports.any("localhost"), server);
    byte[] frame = "the weights ".repeat(100_000).getBytes(UTF_8);
    try (ServerSocket tap = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      transport(encrypting).dial(new Address("localhost", tap.getLocalPort()), client);
      try (Socket near = tap.accept();
          Socket far = new Socket(address.host(), address.port())) {
        ByteArrayOutputStream seen = relay(near, far);
        relay(far, near);
        send(client.opened.get(), frame);

        assertThat(Arrays.mismatch(server.frames.take(), frame)).isEqualTo(-1);
        assertThat(seen.size()).isGreaterThan(frame.length);
        assertThat(seen.toString(UTF_8)).doesNotContain("the weights");
      }
    }
  }

  @Test
  public void underTlsAnotherJobsKeyIsNotTrusted() throws Exception {
    transport(secret.withTls())
        .dial(transport(secret.withTls()).listen(Ports.any("localhost"), server), client);
    send(client.opened.get(), new byte[] {1});

    server.closed.await();
    assertThat(server.frames).isEmpty();
  }

  @Test
  public void idleStrangersMakeRoomForOneAnotherAndForThePeers() throws Exception {
    Address address = listen();
    transport(secret).dial(address, client);
    Link first = client.opened.get();
    server.opened.get();
    List<Socket> strangers = new ArrayList<>();
    try {
      for (int i = 0; i < 520; i++) {
        strangers.add(new Socket(address.host(), address.port()));
        strangers.get(i).getInputStream().readNBytes(16);
      }
      assertThat(strangers.get(0).getInputStream().read()).as("the oldest").isEqualTo(-1);
      Ear late = new Ear();
      transport(secret).dial(address, late);
      send(first, new byte[] {1});
      assertThat(server.frames.take()).containsExactly(1);
      send(late.opened.get(), new byte[] {2});
      assertThat(server.frames.take()).containsExactly(2);
    } finally {
      for (Socket stranger : strangers) {
        stranger.close();
      }
    }
  }

  @Test
  public void moreLinksMayBeDialledAtOnceThanStrangersMayWait() throws Exception {
    List<Address> peers = List.of(listen(), listen(), listen());
    BlockingQueue<String> outcomes = new LinkedBlockingQueue<>();
    Link.Listener counter =
        new Link.Listener() {
          @Override
          public void onOpen(Link link) {
            outcomes.add("open");
          }

          @Override
          public void onFrame(Link link, ByteBuf frame) {}

          @Override
          public void onClose(Link link) {
            outcomes.add("closed");
          }
        };
    Transport dialer = transport(secret);
    // In one task, as a worker dials its servers, so that no handshake ends before the last dial.
    dialer.execute(
        () -> IntStream.range(0, 600).forEach(i -> dialer.dial(peers.get(i % 3), counter)));

    for (int i = 0; i < 600; i++) {
      assertThat(outcomes.take()).isEqualTo("open");
    }
  }

  @Test
  public void aConnectionThatOutstaysItsTimeIsClosed() {
    EmbeddedChannel idle = new EmbeddedChannel();
    idle.freezeTime();
    new PendingConnections(1, Duration.ofSeconds(20)).enter(idle);
    for (boolean open : List.of(true, false)) {
      idle.advanceTimeBy(15, TimeUnit.SECONDS);
      idle.runScheduledPendingTasks();
      assertThat(idle.isOpen()).isEqualTo(open);
    }
  }

  @Test
  public void seededJunkFromAPeerThatKnowsTheSecretCostsOnlyItsLink() throws Exception {
    Address address =
        transport(secret).listen(Ports.any("localhost"), (link, frame) -> Message.read(frame));
    Random random = new Random(4);
    for (int i = 0; i < 200; i++) {
      try (Socket socket = new Socket(address.host(), address.port())) {
        byte[] ours = bytes(random, 16);
        byte[] proof = secret.sign("weft dialer", socket.getInputStream().readNBytes(16), ours);
        // Either a whole frame of noise, or the start of one that is too large to wait for.
        int length = i % 2 == 0 ? random.nextInt(64) : random.nextInt() | Transport.MAX_FRAME_BYTES;
        socket
            .getOutputStream()
            .write(Bytes.concat(ours, proof, Ints.toByteArray(length), bytes(random, 64)));
        assertThat(socket.getInputStream().readAllBytes())
            .as("all but the listener's proof")
            .hasSize(32);
      }
    }
  }

  @Test
  public void sealedTokensOpenOnlyUnderTheirOwnSecret() {
    Credentials tokens = new Credentials();
    tokens.addSecretKey(new Text("name"), "the password".getBytes(UTF_8));
    String sealed = secret.seal(tokens);

    assertThat(new String(Base64.getDecoder().decode(sealed), UTF_8)).doesNotContain("password");
    assertThat(secret.unseal(sealed).getSecretKey(new Text("name")))
        .asString()
        .isEqualTo("the password");
    assertThatThrownBy(() -> JobSecret.random().unseal(sealed))
        .isInstanceOf(MalformedFrameException.class);
    assertThatThrownBy(() -> secret.unseal("AA==")).isInstanceOf(MalformedFrameException.class);
  }

  @Test
  public void bothEndsHearOfACloseAndLaterFramesAreDropped() throws Exception {
    Link link = connect();
    send(link, new byte[] {1});
    link.close();
    send(link, new byte[] {2});
    client.closed.await();
    server.closed.await();
    assertThat(server.frames).containsExactly(new byte[] {1});
  }

  @Test
  public void aPeerWithAnotherSecretIsDropped() throws Exception {
    transport(JobSecret.random()).dial(listen(), client);
    server.assertClosedUnopened();
    client.assertClosedUnopened();
  }

  @Test
  public void garbageNeverReachesTheListenerWhichServesOthersAfterwards() throws Exception {
    Address address = listen();
    // Where the nonce and the proof belong there is noise; a well-formed frame follows.
    ByteBuffer garbage =
        ByteBuffer.allocate(53).put(bytes(new Random(3), 48)).putInt(1).put((byte) 9);
    try (Socket socket = new Socket(address.host(), address.port())) {
      socket.getOutputStream().write(garbage.array());
      server.assertClosedUnopened();
    }
    transport(secret).dial(address, client);
    send(client.opened.get(), new byte[] {1});
    assertThat(server.frames.take()).containsExactly(1);
  }

  @Test
  public void aPeerThatEchoesTheListenersOwnProofIsDropped() throws Exception {
    Address address = listen();
    try (Socket socket = new Socket(address.host(), address.port())) {
      socket.getOutputStream().write(socket.getInputStream().readNBytes(16));
      socket.getOutputStream().write(socket.getInputStream().readNBytes(32));
      server.assertClosedUnopened();
    }
  }

  @Test
  public void aDialThatIsRefusedEndsInAClose() throws Exception {
    // Bound but not listening, so that no other process can have the port.
    try (Socket deaf = new Socket()) {
      deaf.bind(new InetSocketAddress("localhost", 0));
      transport(secret).dial(new Address("localhost", deaf.getLocalPort()), client);
      client.assertClosedUnopened();
    }
  }

  @Test
  public void whatAListenerThrowsIsReportedAndClosesTheLink() throws Exception {
    RuntimeException bug = new IllegalStateException("a bug");
    Address address =
        transport(secret)
            .listen(
                Ports.any("localhost"),
                (link, frame) -> {
                  throw bug;
                });
    transport(secret).dial(address, client);
    send(client.opened.get(), new byte[0]);
    assertThat(crashes.take()).isSameAs(bug);
    client.closed.await();
  }

  @Test
  public void localhostBindsLoopbackOnly() throws IOException {
    assumeTrue("Skipped: needs Linux's socket tables", Files.exists(Path.of("/proc/net/tcp")));
    String port = ":%04X".formatted(listen().port());
    List<String> bound = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] cells = line.strip().split(" +");
        if (cells[1].endsWith(port) && cells[3].equals("0A")) {
          bound.add(cells[1].replace(port, ""));
        }
      }
    }
    // 127.0.0.1, the same within IPv6, and ::1, as the kernel spells them.
    assertThat(bound)
        .isNotEmpty()
        .isSubsetOf(
            "0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000");
  }

  /** Copies until either socket closes, and keeps what has passed. */
  private static ByteArrayOutputStream relay(Socket from, Socket to) throws IOException {
    ByteArrayOutputStream seen = new ByteArrayOutputStream();
    InputStream in = new TeeInputStream(from.getInputStream(), seen);
    OutputStream out = to.getOutputStream();
    new Thread(new FutureTask<>(() -> in.transferTo(out))).start();
    return seen;
  }

  private Transport transport(JobSecret known) {
    Transport transport = new Transport("test", known, crashes::add);
    transports.add(transport);
    return transport;
  }

  private Address listen() throws IOException {
    return transport(secret).listen(Ports.any("localhost"), server);
  }

  private Link connect() throws Exception {
    transport(secret).dial(listen(), client);
    return client.opened.get();
  }

  private static void send(Link link, byte[] bytes) {
    // Too small on purpose: the size is only a hint.
    link.send(link.frame(bytes.length / 2).writeBytes(bytes));
  }

  private static byte[] bytes(Random random, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private static final class Ear implements Link.Listener {
    final CompletableFuture<Link> opened = new CompletableFuture<>();
    final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
    final CountDownLatch closed = new CountDownLatch(1);

    @Override
    public void onOpen(Link link) {
      opened.complete(link);
    }

    @Override
    public void onFrame(Link link, ByteBuf frame) {
      frames.add(ByteBufUtil.getBytes(frame));
    }

    @Override
    public void onClose(Link link) {
      closed.countDown();
    }

    void assertClosedUnopened() throws InterruptedException {
      closed.await();
      assertThat(opened).isNotDone();
      assertThat(frames).isEmpty();
    }
  }
}
