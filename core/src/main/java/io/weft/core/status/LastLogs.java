package io.weft.core.status;

import java.util.Map;

/** The ends of the tasks' logs as the job ended, by task. */
public record LastLogs(String application, Map<String, String> tasks) {}
