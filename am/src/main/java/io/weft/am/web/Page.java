package io.weft.am.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import io.weft.core.Json;
import io.weft.core.status.JobEvent;
import io.weft.core.status.SummarySoFar;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The job's page, as one file of HTML that needs no other. Immutable. */
public final class Page {
  /** The data inside a report, which the live page would fetch from the master instead. */
  private record Embedded(JobView job, List<JobEvent> events, Map<String, String> logs) {}

  private final String script =
      resource("uplot/uPlot.iife.min.js")
          + "\n"
          + Stream.of("dom", "charts", "quality", "tasks", "events", "page", "news")
              .map(name -> resource(name + ".js"))
              .collect(joining("\n"));
  private final String style = resource("uplot/uPlot.min.css") + "\n" + resource("page.css");
  private final String body = resource("page.html");
  private final String hash =
      Base64.getEncoder().encodeToString(Hashing.sha256().hashString(script, UTF_8).asBytes());

  /** The page of a running job, whose script polls the master for news. */
  String live() {
    return html("null");
  }

  /** The page with all its data inside, as it is when it is saved. {@code logs} is by task. */
  public String report(JobView job, List<JobEvent> events, Map<String, String> logs) {
    return html(Json.inHtml(new Embedded(job, events, logs)));
  }

  /**
   * Builds the page. Its content security policy lets only Weft's own script run, in case a user's
   * text is ever taken for markup.
   */
  private String html(String json) {
    return """
    <!DOCTYPE html>
    <html lang="en">
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>Weft</title>
    <style>%s</style>
    %s
    <script id="data" type="application/json">%s</script>
    %s</script>
        <script>%s</script>
    </html>
    """
        .formatted(hash, style, body, json, SummarySoFar.END_IN_REPORT, script);
  }

  private static String resource(String name) {
    try {
      // A browser reads any line break as a line feed before it takes the script's hash.
      return String.join("\n", Resources.readLines(Resources.getResource(Page.class, name), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
