package io.weft.am.web;

import com.google.common.html.HtmlEscapers;
import io.weft.am.coordinator.Outcome;
import io.weft.core.Words;
import io.weft.core.status.Summary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** An ended job as one HTML file that needs nothing else. */
public final class Report {
  private static final String STYLE =
      """
      body { font: 15px/1.5 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }
      table { border-collapse: collapse; width: 100%; }
      th, td { text-align: left; vertical-align: top; padding: .3em .8em .3em 0; }
      td { border-top: 1px solid #ddd; white-space: pre-wrap; overflow-wrap: anywhere; }
      """;

  private final StringBuilder page = new StringBuilder();

  private Report() {}

  public static String html(Outcome outcome) {
    Summary summary = outcome.summary();
    Report report = new Report();
    report.page.append("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    report.element("title", summary.application());
    report.page.append("<style>\n").append(STYLE).append("</style>\n");
    report.element("h1", summary.application() + ": " + summary.state());
    report.table("Result", List.of(), result(summary));
    report.table(
        "Recoveries",
        List.of("Task", "Cause", "Stalled (ms)"),
        summary.recoveries().stream()
            .map(r -> cells(r.task(), r.cause(), r.stalledMillis()))
            .toList());
    report.table(
        "Tasks",
        List.of("Task", "Node", "GPUs", "Restarts"),
        outcome.status().tasks().stream()
            .map(
                t ->
                    cells(
                        t.name(),
                        Objects.toString(t.host(), ""),
                        String.join(" ", t.gpus()),
                        t.restarts()))
            .toList());
    report.table(
        "Events",
        List.of("Time", "Step", "What happened"),
        outcome.events().stream()
            .map(e -> cells(Instant.ofEpochMilli(e.time()), e.step(), e.message()))
            .toList());
    return report.page.append("</html>\n").toString();
  }

  private static List<List<Object>> result(Summary summary) {
    List<List<Object>> rows = new ArrayList<>();
    if (!summary.diagnostics().isEmpty()) {
      rows.add(cells("Cause", summary.diagnostics()));
    }
    rows.add(cells("Rows in each epoch", summary.rowsPerEpoch()));
    rows.add(cells("Rows a second", Words.number(summary.rowsPerSecond())));
    if (summary.validation() != null) {
      summary.validation().forEach((name, value) -> rows.add(cells("Validation " + name, value)));
    }
    if (summary.modelSha256() != null) {
      rows.add(cells("Model SHA-256", summary.modelSha256()));
    }
    return rows;
  }

  private static List<Object> cells(Object... values) {
    return List.of(values);
  }

  private void table(String title, List<Object> headings, List<List<Object>> rows) {
    if (rows.isEmpty()) {
      return;
    }
    element("h2", title);
    page.append("<table>\n");
    row("th", headings);
    rows.forEach(row -> row("td", row));
    page.append("</table>\n");
  }

  private void row(String tag, List<Object> cells) {
    page.append("<tr>");
    cells.forEach(cell -> element(tag, cell));
    page.append("</tr>\n");
  }

  private void element(String tag, Object text) {
    page.append(
        "<%1$s>%2$s</%1$s>".formatted(tag, HtmlEscapers.htmlEscaper().escape(text.toString())));
  }
}
