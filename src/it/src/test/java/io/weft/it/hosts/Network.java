package io.weft.it.hosts;

import static io.weft.it.rig.Waiting.await;

import io.weft.it.rig.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The switch between the hosts, and the faults that a test can put on it. The switch is a bridge in
 * the network namespace of the test's JVM, which has no other interface and so no route out.
 *
 * <p>Packets are dropped on arrival. A drop on the way out would tell the sender, which a dead wire
 * does not.
 */
final class Network {
  private static final int DATANODE_TRANSFER_PORT = 9866;
  private static final String DAEMON_PORTS = "8040-8042, 9864-9867";

  private final Commands commands;
  private final Deque<Runnable> repairs = new ArrayDeque<>();

  Network(Commands commands) throws IOException {
    if (!Boolean.getBoolean("weft.hosts")) {
      throw new IllegalStateException(
          "This JVM is on the machine's own network. Run these tests with .ci/full hosts.");
    }
    this.commands = commands;
    Endpoint tester = Endpoint.TESTER;
    commands.run(
        """
        echo "$1" >/proc/sys/kernel/hostname
        mount --bind "$2" /etc/hosts
        mount --bind "$3" /etc/nsswitch.conf
        ip link set lo up
        ip link add switch address "$4" type bridge
        # A bridge without a port has no carrier, and forgets its neighbours.
        ip link add idle up master switch type veth peer name idle-peer
        ip link set idle-peer up
        """
            + tester.setUpScript("switch"),
        tester.host(),
        Files.writeString(commands.folder().resolve("hosts"), tester.hostsFile(tester.address())),
        Files.writeString(commands.folder().resolve("nsswitch.conf"), "hosts: files\n"),
        tester.hardwareAddress());
  }

  /** Drops everything to and from a host. */
  void cutOff(Host host) {
    commands.run("ip link set \"$1\" nomaster", host.endpoint().port());
    repairs.push(() -> reconnect(host));
  }

  /** Drops what one host sends to another, on old links too. HDFS's blocks still get through. */
  void block(Host from, Host to) {
    // Two rules, because nft merges two adjacent tests with != into one test of both ports.
    filter(to, "tcp sport %s accept".formatted(DATANODE_TRANSFER_PORT));
    filter(
        to,
        "ip saddr %s tcp dport != %s drop"
            .formatted(from.endpoint().address(), DATANODE_TRANSFER_PORT));
  }

  /** Lets other hosts connect only to Hadoop's daemons and to a range such as 20000-20019. */
  void firewall(Host host, String ports) {
    filter(
        host,
        "tcp flags & (syn | ack) == syn tcp dport != { %s, %s } drop"
            .formatted(DAEMON_PORTS, ports));
  }

  /**
   * Delays each packet to or from a host. Not every kernel has netem, so the host's cable is led
   * through VDE's wirefilter, in user space.
   */
  void delay(Host host, Duration eachWay) {
    String name = host.endpoint().host();
    commands.run(
        """
        ip tuntap add "near-$1" mode tap
        ip tuntap add "far-$1" mode tap
        ip link add "detour-$1" up type bridge
        ip link set "$2" master "detour-$1"
        ip link set "near-$1" master "detour-$1" up
        ip link set "far-$1" master switch up
        """,
        name,
        host.endpoint().port());
    repairs.push(
        () -> {
          commands.run(
              "for device in near far detour; do ip link delete \"$device-$1\"; done", name);
          reconnect(host);
        });
    // Both end when their standard input does. A socket's path must be short, and these commands
    // work in the folder, so it is reached through /proc.
    Path socket = Path.of("/proc/self/cwd/hub-" + name);
    Child hub =
        commands.start("exec vde_switch --hub --tap \"near-$1\" --sock \"$2\"", name, socket);
    repairs.push(hub::close);
    await("the hub of " + name)
        .failFast(hub::requireAlive)
        .until(() -> Files.exists(commands.folder().resolve(socket.getFileName()).resolve("ctl")));
    Child filter =
        commands.start(
            "exec wirefilter -v \"$2:tap://far-$1\" -d \"$3\"", name, socket, eachWay.toMillis());
    repairs.push(filter::close);
  }

  /** Removes every fault. */
  void heal() {
    while (!repairs.isEmpty()) {
      repairs.pop().run();
    }
  }

  private void reconnect(Host host) {
    commands.run("ip link set \"$1\" master switch", host.endpoint().port());
  }

  private void filter(Host host, String rule) {
    host.configureNetwork(
        """
        nft -f - <<'END'
        add table inet faults
        add chain inet faults in { type filter hook input priority 0; }
        add rule inet faults in iifname != "lo" %s
        END
        """
            .formatted(rule));
    repairs.push(() -> host.configureNetwork("nft flush ruleset"));
  }
}
