package io.weft.local;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;

/**
 * Picks Hadoop's jars for the containers' class path. Every JVM of a job opens each of them as it
 * starts, so those that only the daemons need are left out. One thread.
 */
final class ContainerJars {
  /**
   * A jar whose name contains one of these is left out. Hadoop's Netty, Guava and Gson stay, as
   * they do on a real cluster.
   */
  private static final List<String> DAEMONS_ONLY =
      List.of(
          "-tests.jar",
          "hadoop-minicluster",
          "hadoop-hdfs-3",
          "hadoop-yarn-server-",
          "hadoop-registry",
          "hadoop-mapreduce-client-app",
          "hadoop-mapreduce-client-hs",
          "hadoop-mapreduce-client-jobclient",
          "hadoop-mapreduce-client-shuffle",
          "netty-all",
          "netty-codec-dns",
          "netty-codec-haproxy",
          "netty-codec-http",
          "netty-codec-memcache",
          "netty-codec-mqtt",
          "netty-codec-redis",
          "netty-codec-s",
          "netty-codec-xml",
          "netty-handler-proxy",
          "netty-handler-ssl",
          "netty-resolver-dns",
          "netty-transport-rxtx",
          "netty-transport-sctp",
          "netty-transport-udt",
          "kqueue",
          "websocket",
          "jetty-annotations",
          "jetty-jndi",
          "jetty-plus",
          "asm-",
          "guice",
          "bcpkix",
          "bcutil",
          "leveldbjni",
          "ehcache",
          "HikariCP",
          "mssql",
          "jsonschema2pojo",
          "codemodel",
          "fst-",
          "jline",
          "junit",
          "hamcrest");

  private ContainerJars() {}

  /** Fills a new folder with links to the jars that containers need. */
  static void linkInto(Path folder) throws IOException {
    URL common = Configuration.class.getProtectionDomain().getCodeSource().getLocation();
    Files.createDirectories(folder);
    Path hadoopJars = Objects.requireNonNull(Path.of(URI.create(common.toString())).getParent());
    for (Path jar : MoreFiles.listFiles(hadoopJars)) {
      String name = jar.getFileName().toString();
      if (name.endsWith(".jar") && DAEMONS_ONLY.stream().noneMatch(name::contains)) {
        Files.createSymbolicLink(folder.resolve(name), jar);
      }
    }
  }
}
