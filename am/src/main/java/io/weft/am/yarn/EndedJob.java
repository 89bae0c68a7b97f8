package io.weft.am.yarn;

import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.web.JobView;
import java.util.Map;

/**
 * All that is published of an ended job.
 *
 * @param logs the end of each task's
 */
record EndedJob(JobOutcome outcome, JobView view, Map<String, String> logs) {}
