package io.weft.am.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.CharStreams;
import io.weft.am.coordinator.common.Overview;
import io.weft.core.control.Message;
import io.weft.core.net.Ports;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** The real server on loopback, where 127.0.0.1 is the proxy and 127.0.0.2 is anyone else. */
public class WebServerTest implements Routes.Source {
  private static final String PROXY = "127.0.0.1";
  private static final String HOSTILE = "</script><!--\"\\\n";

  @Rule public final Timeout neverHang = Timeout.seconds(120);

  private WebServer server;

  @Before
  public void start() throws IOException {
    Configuration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.PROXY_ADDRESS, PROXY + ":9");
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "admin");
    conf.set("hadoop.user.group.static.mapping.overrides", "carol=analysts;mallory=others;dr.who=");
    UserGroupInformation.setConfiguration(conf);
    Settings settings = new Settings(Map.of("weft.view-acl", "bob analysts"));
    server =
        new WebServer(
            Ports.any("localhost"),
            new ProxyAccessFilter(conf, ApplicationId.newInstance(1, 2), "alice", settings),
            this,
            null);
  }

  @After
  public void stop() {
    server.close();
  }

  @Test
  public void onlyTheProxyIsServedAndOnlyForThoseWhoMayView() throws IOException {
    for (String user : List.of("alice", "admin", "bob", "carol")) {
      assertThat(get(PROXY, "/api/status", user))
          .as(user)
          .startsWith("HTTP/1.1 200")
          .contains("\"trackingUrl\":\"http://127.0.0.1:9/proxy/application_1_0002/\"");
    }
    assertThat(get(PROXY, "/metrics", "mallory")).startsWith("HTTP/1.1 403").contains("--view-acl");
    assertThat(send(PROXY, "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8))).startsWith("HTTP/1.1 403");
    assertThat(get("127.0.0.2", "/api/job", "alice"))
        .startsWith("HTTP/1.1 302")
        .contains("location: http://127.0.0.1:9/proxy/application_1_0002/")
        .doesNotContain("RUNNING");
  }

  @Test
  public void usersTextStaysTextInEveryFormat() throws IOException {
    assertThat(get(PROXY, "/metrics", "alice"))
        .contains(
            "\nweft_reported{application=\"app\",name=\"</script><!--\\\"\\\\\\n\"} 0.5\n",
            "\nweft_step{application=\"app\"} 7\n",
            "\nweft_checkpoint_overdue_seconds{application=\"app\"} 41\n");
    assertThat(get(PROXY, "/api/log?task=%3Cb%3E", "alice"))
        .contains("text/plain", "nosniff")
        .endsWith("<b>");
    String report =
        new Page().report(view().join(), eventsAfter(0).join(), Map.of(HOSTILE, HOSTILE));
    assertThat(report.split("</script>", -1))
        .as("around the page's three script elements")
        .hasSize(4);
    assertThat(report).doesNotContain("<!--");
  }

  @Test
  public void seededJunkAndIdleConnectionsLeaveItServing() throws IOException {
    Random random = new Random(8);
    for (int i = 0; i < 500; i++) {
      byte[] request =
          "GET /api/events?after=%31 HTTP/1.1\r\nCookie: proxy-user=%61lice\r\n\r\n\r\n"
              .getBytes(UTF_8);
      request[random.nextInt(request.length - 6)] = (byte) random.nextInt();
      assertThat(send(PROXY, request)).matches("(?s)HTTP/1.1 (200|400|403|404) .*");
    }
    assertThat(get(PROXY, "/" + "a".repeat(5000), "alice")).startsWith("HTTP/1.1 400");
    List<Socket> idle = new ArrayList<>();
    try {
      for (int i = 0; i < 70; i++) {
        idle.add(connect(PROXY));
      }
      assertThat(idle.get(0).getInputStream().read()).isEqualTo(-1);
      assertThat(get(PROXY, "/", "alice")).startsWith("HTTP/1.1 200");
    } finally {
      for (Socket socket : idle) {
        socket.close();
      }
    }
  }

  @Override
  public CompletableFuture<JobView> view() {
    JobStatus status =
        new JobStatus(
            "app",
            JobState.RUNNING,
            "",
            HOSTILE,
            List.of(),
            0,
            1,
            1,
            7,
            null,
            9,
            null,
            Map.of(HOSTILE, 0.5),
            null,
            null,
            List.of(),
            new JobStatus.OverdueCheckpoint(41, HOSTILE),
            List.of());
    Overview overview =
        new Overview(
            1,
            status,
            0,
            null,
            null,
            Map.of(),
            Map.of(),
            List.of(),
            List.of(),
            null,
            new Overview.Past(0, Map.of(), Map.of(), Map.of(), Map.of()));
    return CompletableFuture.completedFuture(
        new JobView(
            new JobIdentity(HOSTILE, "alice", Map.of(), List.of(HOSTILE)),
            overview,
            null,
            Map.of(),
            null));
  }

  @Override
  public CompletableFuture<List<JobEvent>> eventsAfter(long time) {
    return CompletableFuture.completedFuture(
        List.of(new JobEvent(time + 1, JobEvent.Type.OUTPUT, null, 0, HOSTILE)));
  }

  @Override
  public CompletableFuture<Message.Answer> log(String task) {
    return CompletableFuture.completedFuture(new Message.Answer(0, true, task));
  }

  private String get(String from, String path, String user) throws IOException {
    return send(
        from,
        "GET %s HTTP/1.1\r\nCookie: proxy-user=%s\r\n\r\n".formatted(path, user).getBytes(UTF_8));
  }

  private String send(String from, byte[] request) throws IOException {
    try (Socket socket = connect(from)) {
      socket.getOutputStream().write(request);
      BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      String status = in.readLine();
      // A request that was not read to its end may be answered with a reset after the status.
      return status.contains(" 400 ") ? status : status + "\n" + CharStreams.toString(in);
    }
  }

  private Socket connect(String from) throws IOException {
    return new Socket(
        InetAddress.getByName(PROXY),
        URI.create(server.url()).getPort(),
        InetAddress.getByName(from),
        0);
  }
}
