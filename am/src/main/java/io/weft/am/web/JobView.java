package io.weft.am.web;

import io.weft.am.coordinator.common.Overview;
import io.weft.core.status.Summary;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment, as the page's script reads it from {@code api/job} or from the report.
 *
 * @param summary null until the job has ended
 * @param logUrls by task, its container's logs on its NodeManager, where that serves pages
 * @param report null until one has been written
 */
public record JobView(
    JobIdentity identity,
    Overview overview,
    @Nullable Summary summary,
    Map<String, String> logUrls,
    @Nullable Report report) {
  /**
   * Where the job's report lies.
   *
   * @param url from which a browser gets it; null if its file system serves none
   */
  public record Report(String path, @Nullable String url) {}
}
