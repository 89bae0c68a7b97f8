package io.weft.it.hosts;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A host's place on the rig's network: its names and addresses. */
record Endpoint(String host, int number) {
  /** The test's own JVM, which is on the switch itself. */
  static final Endpoint TESTER = new Endpoint("tester", 1);

  /** The NameNode and the ResourceManager. */
  static final Endpoint HEAD = new Endpoint("head", 2);

  /** Where users log in. It has no daemon. */
  static final Endpoint GATEWAY = new Endpoint("gateway", 3);

  /** Enough for a master, a server and two workers on a host each, with one to spare. */
  static final List<Endpoint> NODES =
      IntStream.rangeClosed(1, 5).mapToObj(n -> new Endpoint("node" + n, 10 + n)).toList();

  String fullName() {
    return host + ".weft.test";
  }

  String address() {
    return "10.77.0." + number;
  }

  String secondAddress() {
    return "10.78.0." + number;
  }

  String hardwareAddress() {
    return "02:00:00:00:00:%02x".formatted(number);
  }

  /** The switch's end of the host's cable. */
  String port() {
    return "to-" + host;
  }

  /** This host's {@code /etc/hosts}, in which its own name means the given address. */
  String hostsFile(String ownAddress) {
    return "127.0.0.1 localhost\n"
        + line(ownAddress)
        + others().map(other -> other.line(other.address())).collect(Collectors.joining());
  }

  /**
   * Brings a device up with this address, and with no route beyond the rig. The neighbours are
   * permanent, because a failed ARP request would tell a sender that its peer has gone, which a
   * routed network need not do.
   */
  String setUpScript(String device) {
    return "ip address add %s/24 dev %s\nip link set %2$s up\n".formatted(address(), device)
        + others()
            .map(
                other ->
                    "ip neighbour add %s lladdr %s dev %s nud permanent\n"
                        .formatted(other.address(), other.hardwareAddress(), device))
            .collect(Collectors.joining());
  }

  private String line(String address) {
    return "%s %s %s\n".formatted(address, fullName(), host);
  }

  private Stream<Endpoint> others() {
    return Stream.concat(Stream.of(TESTER, HEAD, GATEWAY), NODES.stream())
        .filter(other -> !other.equals(this));
  }
}
