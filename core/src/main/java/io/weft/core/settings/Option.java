package io.weft.core.settings;

import com.google.common.collect.ImmutableSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table of settings.
 *
 * @param argument what stands for the value in help, such as {@code N}; empty for a switch
 * @param fallback the default, as a user would type it; null where there is none, or where it is
 *     worked out from other things, as the help then says
 * @param parser throws {@link IllegalArgumentException} whose message says what is allowed
 * @param uses the kinds of job and the commands that it serves, and whether it is in the
 *     fingerprint
 */
public record Option<T>(
    Group group,
    String name,
    String argument,
    @Nullable String fallback,
    Function<String, T> parser,
    String help,
    Set<Use> uses) {

  /** The argument of options that are given once for each pair, as {@code weft.NAME.K = V}. */
  static final String PAIR = "K=V";

  /** What an option may serve. A row lists these last. */
  public enum Use {
    /** Training in which workers send gradients to parameter servers. */
    GRADIENT,
    /** Training by passes over the input, as k-means and PCA have it. */
    PASSES,
    BOOSTING,
    /** Scoring rows with {@code predict}. */
    PREDICTION,
    /** Measuring a saved model with {@code evaluate}. */
    EVALUATION,
    /** Running the user's own program. */
    PROGRAM,
    /** The commands that take an application id, such as {@code status}. */
    JOB_COMMANDS,
    /**
     * The commands that only look, such as {@code checkpoints}, {@code inspect} and {@code list}.
     */
    OTHER_COMMANDS,
    /** The option shapes the model, so a job resumes only from checkpoints that agree on it. */
    FINGERPRINT;

    public static final ImmutableSet<Use> TRAINING = ImmutableSet.of(GRADIENT, PASSES, BOOSTING);
    static final ImmutableSet<Use> JOBS = ImmutableSet.copyOf(EnumSet.range(GRADIENT, PROGRAM));
  }

  /**
   * The headings in the help text. Each has the kinds of job that its options serve by default; an
   * option that names its own kinds overrides them.
   */
  public enum Group {
    YARN("YARN", Use.JOBS),
    SIZE("Size", Use.JOBS),
    SHIPPING("Shipping", Use.JOBS),
    RESULTS("Results", Use.JOBS),
    LIMITS("Limits", Use.JOBS),
    TRAINING("Training", Use.TRAINING),
    INPUT("Input", Use.JOBS),
    PROGRAM("Your own program", ImmutableSet.of(Use.PROGRAM)),
    SAVED_MODEL("Using a model", ImmutableSet.of(Use.PREDICTION, Use.EVALUATION)),
    SECURITY("Security", Use.JOBS);

    private final String title;
    final ImmutableSet<Use> jobs;

    Group(String title, ImmutableSet<Use> jobs) {
      this.title = title;
      this.jobs = jobs;
    }

    public String title() {
      return title;
    }
  }

  public boolean serves(Use use) {
    return uses.contains(use);
  }

  public boolean servesTraining() {
    return !Collections.disjoint(uses, Use.TRAINING);
  }

  public String flag() {
    return "--" + name;
  }

  public String key() {
    return Settings.PREFIX + name;
  }

  public boolean isSwitch() {
    return argument.isEmpty();
  }

  public boolean takesPairs() {
    return argument.equals(PAIR);
  }
}
