package io.weft.it.hosts;

import static io.weft.it.rig.Waiting.await;

import com.google.common.collect.MoreCollectors;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One host: network, UTS, mount and PID namespaces with their own name, accounts, hosts file and
 * {@code /tmp}. The namespaces have no names, so nothing is left of them once their processes have
 * ended. The host's disk is its {@code /tmp}, a folder that outlasts a power cut.
 */
final class Host {
  /** What a host's own name means in its own hosts file. */
  enum OwnName {
    /** The address by which the others reach it. */
    REACHABLE,
    /** 127.0.1.1, as Debian's installer writes it. */
    DEBIAN,
    /** The address of a second interface, which leads nowhere. */
    SECOND_INTERFACE
  }

  private final Commands commands;
  private final Path folder;
  private final Endpoint endpoint;
  private final List<Child> processes = new ArrayList<>();
  private final Map<Path, Child> daemons = new HashMap<>();
  private long initPid;
  private Instant bootedAt = Instant.MIN;

  Host(Commands commands, Path rigFolder, Endpoint endpoint) throws IOException {
    this.commands = commands;
    this.folder = rigFolder.resolve(endpoint.host());
    this.endpoint = endpoint;
    commands.run(
        """
        mkdir -p "$1/etc" && cd "$1"
        install -d -m 1777 tmp
        printf '%s: files\\n' passwd group hosts >etc/nsswitch.conf
        echo root:x:0:0::/root:/bin/bash >etc/passwd
        echo root:x:0: >etc/group
        touch etc/hosts
        chmod 644 etc/*
        """,
        folder);
    for (Account account : Account.values()) {
      commands.run(
          """
          echo "$2:x:$3:$3::$4:/bin/bash" >>"$1/etc/passwd"
          echo "$2:x:$3:" >>"$1/etc/group"
          install -d -o "$3" -g "$3" "$1$4"
          """,
          folder,
          account.login(),
          account.id(),
          account.home());
    }
    setOwnName(OwnName.REACHABLE);
  }

  Endpoint endpoint() {
    return endpoint;
  }

  /** As YARN and a job's status give it. */
  String name() {
    return endpoint.fullName();
  }

  Instant bootedAt() {
    return bootedAt;
  }

  boolean isOn() {
    return !processes.isEmpty();
  }

  /** Applies to the processes that start afterwards. */
  void setOwnName(OwnName meaning) throws IOException {
    String address =
        switch (meaning) {
          case REACHABLE -> endpoint.address();
          case DEBIAN -> "127.0.1.1";
          case SECOND_INTERFACE -> endpoint.secondAddress();
        };
    // In place, because the file is mounted.
    Files.writeString(folder.resolve("etc/hosts"), endpoint.hostsFile(address));
  }

  /** Starts the host with no daemon, on the network. */
  void boot() {
    bootedAt = Instant.now();
    Child unshare =
        commands.start(
            "exec unshare --net --uts --mount --pid --fork --mount-proc \"$@\"",
            Build.HOME.resolve("src/it/hosts/init"),
            folder.getParent(),
            endpoint.host(),
            System.getProperty("java.home"),
            Build.ENVIRONMENTS);
    processes.add(unshare);
    await("the boot of " + name())
        .failFast(unshare::requireAlive)
        .until(() -> unshare.out().contains("booted"));
    initPid = unshare.handle().children().collect(MoreCollectors.onlyElement()).pid();
    commands.run(
        """
        ip link add "$1" type veth peer name eth0 address "$2" netns "$3"
        ip link set "$1" master switch up
        """,
        endpoint.port(),
        endpoint.hardwareAddress(),
        initPid);
    configureNetwork(
        """
        ip link set lo up
        ip link add eth1 up type bridge
        ip address add %s/24 dev eth1
        %s
        """
            .formatted(endpoint.secondAddress(), endpoint.setUpScript("eth0")));
  }

  /** Pulls the cable and then kills every process, so that no peer gets a reset. */
  void powerOff() {
    commands.run("ip link delete \"$1\"", endpoint.port());
    ProcessHandle.of(initPid).ifPresent(ProcessHandle::destroyForcibly);
    processes.forEach(Child::close);
    processes.clear();
    daemons.clear();
  }

  /** Runs a script as root in the host's network namespace. */
  void configureNetwork(String script) {
    commands.run("nsenter --target \"$1\" --net bash -euc \"$2\"", initPid, script);
  }

  /** Starts a daemon such as {@code hdfs datanode}. Its log is in the account's home. */
  void startDaemon(Account account, String command, String daemon) {
    daemons.put(
        Path.of(folder + account.home(), daemon + ".log"),
        start(account, List.of("sh", "-c", "exec $0 $1 >>$1.log 2>&1", command, daemon)));
  }

  /** For {@code failFast}: throws if a daemon has ended. */
  void requireDaemons() {
    daemons.forEach(
        (log, daemon) -> {
          if (!daemon.handle().isAlive()) {
            throw new AssertionError("A daemon on %s has ended. See %s.".formatted(name(), log));
          }
        });
  }

  /** Starts a command as after a login. It ends with the host at the latest. */
  Child start(Account account, List<?> command) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                "nsenter",
                "--target=" + initPid,
                "--net",
                "--uts",
                "--mount",
                "--pid",
                "--setuid=" + account.id(),
                "--setgid=" + account.id(),
                "env",
                "--ignore-environment",
                "--chdir=" + account.home(),
                "PATH=/opt/hadoop/bin:/usr/bin:/bin",
                "LANG=C.UTF-8",
                "USER=" + account.login(),
                "HOME=" + account.home()));
    words.addAll(command);
    Child child = new Child(commands.folder(), Map.of(), words);
    processes.add(child);
    return child;
  }
}
