package io.weft.core.status;

/**
 * The better model of an evaluation, as its output folder names it. The components' names are part
 * of that format.
 */
public record ModelChoice(String modelDir, String modelSha256) {}
