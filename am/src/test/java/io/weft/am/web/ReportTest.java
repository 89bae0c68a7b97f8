package io.weft.am.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Outcome;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** The page of an ended job, which quotes input lines, paths and programs' output. */
public class ReportTest {
  @Test
  public void noTextFromAJobBecomesMarkup() {
    String text = "</td><script>a&b \"%s\"</script>";
    String escaped = "&lt;/td&gt;&lt;script&gt;a&amp;b &quot;%s&quot;&lt;/script&gt;";
    assertThat(page(text))
        .doesNotContain("<script")
        .isEqualTo(page("PLAIN").replace("PLAIN", escaped));
  }

  @Test
  public void theFiguresAndEventsAreShown() {
    assertThat(page("x"))
        .contains(
            "<h1>x: FAILED</h1>",
            "<td>12,345</td>",
            "<td>0.9022</td>",
            "<td>840</td>",
            "<td>1970-01-01T00:00:01Z</td><td>7</td><td>x</td>");
  }

  @Test
  public void aJobThatNeverRanHasNoEmptyTables() {
    Outcome outcome =
        new Outcome(
            Summary.bare("app", JobState.KILLED, ""),
            JobStatus.bare("app", JobState.KILLED, "", ""),
            List.of(),
            null);
    assertThat(Report.html(outcome))
        .contains("app: KILLED")
        .doesNotContain("null", "Cause", "Recoveries", "Tasks", "Events");
  }

  /** With the text in every place that takes any. */
  private static String page(String text) {
    Summary summary =
        new Summary(
            text,
            JobState.FAILED,
            text,
            List.of(10L),
            0,
            12_345,
            Map.of(text, 0.9022),
            text,
            List.of(new Summary.Recovery(text, text, 840)));
    JobStatus.TaskStatus task =
        new JobStatus.TaskStatus(
            text, JobState.FAILED, text, text, 1L, 2L, List.of(text), List.of(), 3, 10, List.of(0));
    JobStatus status =
        new JobStatus(
            text,
            JobState.FAILED,
            text,
            text,
            1,
            1,
            1,
            7,
            10,
            null,
            Map.of(),
            null,
            null,
            List.of(task));
    return Report.html(
        new Outcome(
            summary,
            status,
            List.of(new JobEvent(1000, JobEvent.Type.FAILURE, text, 7, text)),
            null));
  }
}
