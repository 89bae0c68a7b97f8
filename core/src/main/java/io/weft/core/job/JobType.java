package io.weft.core.job;

import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.core.features.FeatureRules;
import io.weft.core.status.ModelChoice;
import io.weft.core.training.TrainingMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kind of a job, with what only that kind has. The client decides it. The master and the
 * containers each look at it in one place, to choose the classes that run the job.
 */
public sealed interface JobType {
  /**
   * Trains a model that Weft runs itself. The master never loads a model, so the client passes on
   * what it learnt by loading it.
   *
   * @param inherited the encoding of the saved model that the job starts from, if there is one
   * @param weightsPerKey how many weights the model has for each feature, by which its default
   *     batch is bounded
   */
  record Training(
      TrainingMethod method,
      Target target,
      @Nullable Encoding inherited,
      FeatureRules rules,
      int weightsPerKey)
      implements JobType {
    /** A job that has LibSVM values as they are, and one weight for each. */
    public Training(TrainingMethod method, Target target, @Nullable Encoding inherited) {
      this(method, target, inherited, FeatureRules.NONE, 1);
    }

    /** Whether the input has columns beyond those of the saved model that the job starts from. */
    public boolean gainsColumns() {
      return inherited != null
          && Column.firstFields(rules.columns())[rules.columns().size()]
              > inherited.columns().size();
    }
  }

  /** Scores rows with a saved model. It has no checkpoint, and servers only for a large model. */
  record Prediction() implements JobType {}

  /**
   * Measures a saved model, or two in turn. It has no checkpoint.
   *
   * @param models that of {@code --model-dir}, and then any of {@code --against}
   */
  record Evaluation(Target target, List<Measured> models) implements JobType {
    /**
     * One model of an evaluation.
     *
     * @param name its folder's, in a container
     * @param isServed whether the servers hold it, and not each worker
     */
    public record Measured(
        String name,
        ModelChoice saved,
        List<String> classes,
        Encoding.Scale label,
        boolean isServed) {}
  }

  /** Runs the user's own command in each container. It has no lanes. */
  record Program() implements JobType {
    @Override
    public MemoryBudget agentMemory() {
      return MemoryBudget.PROGRAM_AGENT;
    }
  }

  /** What the agent of each container may use. */
  default MemoryBudget agentMemory() {
    return MemoryBudget.AGENT;
  }
}
