package io.weft.am.coordinator.builtin;

/**
 * All that the master needs to know of one way of training. Otherwise gradients, passes and
 * boosting are alike to it, since their servers take the same orders.
 *
 * @param epochWord what messages call an epoch
 * @param mayConverge whether training may end before its last epoch
 * @param scalesLabel whether a regression's label is standardized
 * @param isJudged whether, in a job that stops early, the master judges each epoch. Otherwise the
 *     workers do
 * @param growsTrees whether the model has categories by their index
 */
public record TrainingRules(
    String epochWord,
    boolean mayConverge,
    boolean scalesLabel,
    boolean isJudged,
    boolean growsTrees) {
  public static final TrainingRules GRADIENT = new TrainingRules("epoch", false, true, true, false);
  public static final TrainingRules PASSES = new TrainingRules("epoch", true, false, false, false);
  public static final TrainingRules BOOSTING =
      new TrainingRules("round", false, false, false, true);
}
