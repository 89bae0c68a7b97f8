package io.weft.core.control;

import java.util.Map;

/** What a user's program last gave to {@code weft.report}. */
public record Metrics(long step, Map<String, Double> values) {}
