package io.weft.am.yarn;

import io.weft.am.coordinator.Outcome;
import io.weft.am.web.View;
import java.util.Map;

/**
 * All that is published of an ended job.
 *
 * @param logs the end of each task's
 */
record Ended(Outcome outcome, View view, Map<String, String> logs) {}
