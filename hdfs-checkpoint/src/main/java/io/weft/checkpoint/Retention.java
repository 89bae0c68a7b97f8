package io.weft.checkpoint;

/**
 * What a job does with the checkpoints that it finds in its folder. They go by sequence number, and
 * 0 means none.
 *
 * @param superseded those up to this one are from before an {@code --overwrite}. The job ignores
 *     and removes them, and numbers its own from there on.
 * @param ofResult the one that the finished result was made from, which stays as long as the result
 *     does
 */
public record Retention(long superseded, long ofResult) {
  public static final Retention NONE = new Retention(0, 0);
}
