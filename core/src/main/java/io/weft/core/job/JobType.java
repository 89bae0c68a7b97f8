package io.weft.core.job;

import io.weft.api.Target;
import io.weft.core.training.Encoding;
import io.weft.core.training.TrainingMethod;
import org.jspecify.annotations.Nullable;

/**
 * What the client learnt from the model, and the master could not without loading it.
 *
 * @param inherited that of the saved model that the job starts from, if there is one
 */
public record JobType(TrainingMethod work, Target target, @Nullable Encoding inherited) {
  /** Weft sees no rows of a user's own program, so the target means nothing here. */
  public static final JobType PROGRAM = new JobType(TrainingMethod.PROGRAM, Target.CLUSTER, null);
}
