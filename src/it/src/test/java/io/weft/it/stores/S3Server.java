package io.weft.it.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Waiting;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.rules.TemporaryFolder;

/**
 * SeaweedFS on loopback, with one bucket. The tests' network namespace has its usual ports free.
 */
final class S3Server extends TemporaryFolder {
  static final String BUCKET = "s3a://results";

  private static final String ENDPOINT = "http://127.0.0.1:8333";
  private static final String IDENTITIES =
      """
      {"identities": [
        {"name": "job", "credentials": [{"accessKey": "job", "secretKey": "open-sesame"}],
         "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Admin", "Read", "Write", "List"]}]}
      """;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private Child server;

  @Override
  protected void before() throws Throwable {
    super.before();
    Path folder = getRoot().toPath();
    server =
        new Child(
            folder,
            Map.of(),
            List.of(
                Build.installed("seaweedfs").resolve("bin/weed"),
                "server",
                "-ip=127.0.0.1",
                "-dir=" + folder,
                "-master.volumeSizeLimitMB=64",
                "-master.telemetry=false",
                "-volume.max=0",
                "-volume.preStopSeconds=0",
                "-s3",
                "-s3.config=" + Files.writeString(folder.resolve("s3.json"), IDENTITIES)));
    Waiting.await("the S3 server")
        .failFast(server::requireAlive)
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> send("PUT", "", "").statusCode() == 200);
  }

  @Override
  protected void after() {
    server.handle().destroyForcibly();
    server.close();
    super.after();
  }

  /** The options by which Hadoop's connector reaches it, and looks for credentials nowhere else. */
  List<String> options() {
    return List.of(
        "-Dfs.s3a.endpoint=" + ENDPOINT,
        "-Dfs.s3a.endpoint.region=us-east-1",
        "-Dfs.s3a.path.style.access=true",
        "-Dfs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "-Dfs.s3a.access.key=job",
        "-Dfs.s3a.secret.key=open-sesame");
  }

  /** The objects whose keys start so, by the rest of their key. A character stands for a byte. */
  Map<String, String> objects(String prefix) throws IOException, InterruptedException {
    Map<String, String> objects = new TreeMap<>();
    Matcher key =
        Pattern.compile("<Key>([^<]*[^/<])</Key>")
            .matcher(send("GET", "?list-type=2&prefix=" + prefix, "").body());
    while (key.find()) {
      objects.put(
          key.group(1).substring(prefix.length()), send("GET", "/" + key.group(1), "").body());
    }
    return objects;
  }

  void put(String key, String text) throws IOException, InterruptedException {
    assertThat(send("PUT", "/" + key, text).statusCode()).isEqualTo(200);
  }

  private HttpResponse<String> send(String method, String path, String body)
      throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(URI.create(ENDPOINT + "/results" + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .timeout(Duration.ofSeconds(30))
            .build(),
        HttpResponse.BodyHandlers.ofString(StandardCharsets.ISO_8859_1));
  }
}
