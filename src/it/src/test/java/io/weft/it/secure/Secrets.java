package io.weft.it.secure;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;

/** Collects running jobs' secrets and tokens from their containers, to look for them elsewhere. */
final class Secrets {
  private static final String TOKEN_FILE = "HADOOP_TOKEN_FILE_LOCATION=";

  private final Set<String> spellings = new HashSet<>();
  private final Set<String> renewers = new HashSet<>();
  private final Map<String, String> places = new HashMap<>();

  /** Returns the names of the secrets that this process has. */
  List<String> collect(long pid) throws IOException {
    List<String> environment = Processes.environment(pid);
    File file = tokenFileOf(pid);
    Credentials credentials = Credentials.readTokenStorageFile(file, new Configuration());
    for (Token<?> token : credentials.getAllTokens()) {
      add(token.getPassword());
      spellings.add(token.encodeToUrlString());
      if (token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier id) {
        renewers.add(id.getRenewer().toString());
      }
    }
    List<Text> own =
        credentials.getAllSecretKeys().stream()
            .filter(name -> name.toString().startsWith("weft."))
            .toList();
    own.forEach(name -> add(credentials.getSecretKey(name)));
    search("the environment of " + pid, String.join("\n", environment));
    search(Path.of("/proc/" + pid + "/cmdline"));
    search(file.toPath().resolveSibling("launch_container.sh"));
    search(file.toPath().resolveSibling("__weft__/job.json"));

    return own.stream().map(Text::toString).toList();
  }

  /**
   * Who may renew the HDFS tokens that a process's container was started with. The NodeManager
   * keeps those, to upload the job's logs.
   */
  static List<String> renewersAtLaunch(long pid) throws IOException {
    // LOCAL_DIR/usercache/USER/appcache/APPLICATION/CONTAINER
    Path container = tokenFileOf(pid).toPath().getParent();
    int depth = container.getNameCount();
    Path kept =
        container
            .resolve("../../../../../nmPrivate")
            .resolve(container.subpath(depth - 2, depth))
            .resolve(container.getFileName() + ".tokens");
    List<String> found = new ArrayList<>();
    for (Token<?> token :
        Credentials.readTokenStorageFile(kept.toFile(), new Configuration()).getAllTokens()) {
      if (token.decodeIdentifier() instanceof DelegationTokenIdentifier id) {
        found.add(id.getRenewer().toString());
      }
    }
    return found;
  }

  private static File tokenFileOf(long pid) {
    return new File(
        Processes.environment(pid).stream()
            .filter(entry -> entry.startsWith(TOKEN_FILE))
            .findAny()
            .orElseThrow()
            .substring(TOKEN_FILE.length()));
  }

  /** Who may renew the delegation tokens that were collected. */
  Set<String> renewers() {
    return renewers;
  }

  void search(String place, String text) {
    places.put(place, text);
  }

  void search(Path fileOrFolder) throws IOException {
    try (Stream<Path> files = Files.walk(fileOrFolder, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> found = files.filter(Files::isRegularFile).toList();
      assertThat(found).as("the files to search in " + fileOrFolder).isNotEmpty();
      for (Path file : found) {
        search(file.toString(), Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
  }

  void assertNoneIsFound() {
    assertThat(spellings).hasSizeGreaterThan(20);
    assertThat(places.keySet())
        .filteredOn(place -> spellings.stream().anyMatch(places.get(place)::contains))
        .isEmpty();
  }

  private void add(byte[] secret) {
    spellings.addAll(
        List.of(
            new String(secret, StandardCharsets.ISO_8859_1),
            Arrays.toString(secret),
            HexFormat.of().formatHex(secret),
            HexFormat.ofDelimiter(" ").formatHex(secret),
            Base64.getEncoder().withoutPadding().encodeToString(secret),
            Base64.getUrlEncoder().withoutPadding().encodeToString(secret)));
  }
}
