package io.weft.core.status;

import io.weft.core.Json;

/**
 * What a master leaves from time to time, for a job that is killed.
 *
 * @param time in milliseconds since 1970
 */
public record SummarySoFar(long time, Summary summary) {
  /** A report has this element, empty. Whoever tidies up after a kill puts the summary in it. */
  public static final String END_IN_REPORT = "<script id=\"end\" type=\"application/json\">";

  /** {@code end} has what YARN knows: the state and the cause. */
  public Summary endedAs(Summary end) {
    return summary.endedAs(
        end.state(),
        "%s\nIts counts and reports are as of %s."
            .formatted(end.diagnostics(), ModelOrigin.timeOf(time))
            .strip());
  }

  /** The report of a running job, which then says how that job ended. */
  public static String reportWithEnd(String report, Summary end) {
    return report.replace(END_IN_REPORT, END_IN_REPORT + Json.inHtml(end));
  }
}
