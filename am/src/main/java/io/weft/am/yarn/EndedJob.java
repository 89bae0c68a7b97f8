package io.weft.am.yarn;

import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.web.JobView;
import java.util.Map;

/**
 * Everything about an ended job that goes into its output folder.
 *
 * @param logs the end of each task's log, by task
 */
record EndedJob(JobOutcome outcome, JobView view, Map<String, String> logs) {}
