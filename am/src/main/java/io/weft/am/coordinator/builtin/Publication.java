package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.common.JobResult;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.metrics.ValidationMetrics;
import io.weft.am.coordinator.metrics.ValidationScore;
import io.weft.core.HumanReadable;
import io.weft.core.SecretMasking;
import io.weft.core.control.Assignment;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.ModelOrigin;
import io.weft.core.storage.ModelPart;
import io.weft.core.training.EpochScore;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ends a job whose training is over: it has the servers hold the checkpoint that is to be
 * published, has that validated, and has the model written. If a server dies meanwhile they all
 * load that checkpoint again, so no result changes.
 */
final class Publication {
  private final JobDriver.Dependencies parts;
  private final CoordinatorContext context;
  private final LaneAssigner assigner;
  private final ServerGroup servers;
  private final TrainingRules rules;
  private final InputStatistics input;
  private final boolean isInherited;
  private final Supplier<Phase> training;

  /**
   * The score of the model that is being published, and its epoch if that is not simply the last.
   */
  private @Nullable ValidationScore score;

  private @Nullable Integer bestEpoch;

  /**
   * Begins nothing yet.
   *
   * @param isInherited whether the job started from a saved model
   * @param training gives the phase to go back to, if the checkpoint proves to be damaged
   */
  Publication(
      JobDriver.Dependencies parts,
      LaneAssigner assigner,
      ServerGroup servers,
      TrainingRules rules,
      InputStatistics input,
      boolean isInherited,
      Supplier<Phase> training) {
    this.parts = parts;
    this.context = parts.context();
    this.assigner = assigner;
    this.servers = servers;
    this.rules = rules;
    this.input = input;
    this.isInherited = isInherited;
    this.training = training;
  }

  @Nullable Map<String, Number> constant() {
    return score == null || score.constant().isEmpty() ? null : score.constant();
  }

  @Nullable Integer bestEpoch() {
    return bestEpoch;
  }

  /** Publishes the last checkpoint, which the servers hold. */
  Phase ofLast(CheckpointRef last) {
    return validate(
        last, last, true, input.validationRows() == 0 ? 0 : EpochScore.best(last.scores()));
  }

  /**
   * Publishes the best epoch whose checkpoint is there. That is the best of all, unless someone has
   * removed it.
   *
   * @param isHeld whether the servers hold {@code last}
   */
  Phase ofBest(CheckpointRef last, boolean isHeld, EarlyStopping judge) {
    List<EpochScore> scores = last.scores();
    int best =
        IntStream.rangeClosed(1, scores.size())
            .filter(epoch -> judge.checkpointOf(epoch).isPresent())
            .boxed()
            .min(Comparator.comparingDouble(epoch -> scores.get(epoch - 1).loss()))
            .orElseThrow();
    if (best != EpochScore.best(scores)) {
      context.warn("The checkpoint of the best epoch, %s, is gone.", EpochScore.best(scores));
    }
    CheckpointRef source = judge.checkpointOf(best).orElseThrow();
    return validate(last, source, isHeld && source.step() == last.step(), best);
  }

  /** {@code best} is the epoch that is published; 0 in a job that does not stop early. */
  private Phase validate(CheckpointRef last, CheckpointRef source, boolean isHeld, int best) {
    servers.pin(source, isHeld);
    if (input.validationRows() == 0) {
      return export(last, source, best);
    }
    context.log("Training has ended. Validating %s.", source.name());
    // Only parameter servers are asked for weights. An aggregator's model is read from the
    // checkpoint.
    FullValidation.Steps steps =
        (lanes, folder) ->
            rules.isJudged() && servers.serving() == null
                ? new Assignment.Idle()
                : new Assignment.Validate(
                    input.of(lanes),
                    rules.isJudged() ? servers.serving() : null,
                    source.path(),
                    true,
                    folder);
    return new Phase.Validation(
        new FullValidation(
            assigner,
            parts.output(),
            new ValidationMetrics(input),
            FullValidation.hasGroups(context.settings(), input.target()),
            steps),
        this::interruption,
        found -> {
          score = found;
          return export(last, source, best);
        });
  }

  private Optional<Phase> interruption() {
    servers.reconcile();
    if (servers.isPinned()) {
      return Optional.empty();
    }
    parts.output().abandon();
    return Optional.of(training.get());
  }

  /** Fails a job that diverged, and otherwise has its model written from {@code source}. */
  private Phase export(CheckpointRef last, CheckpointRef source, int best) {
    List<Double> losses = last.meanLosses(input.schedule());
    // An inherited scale need not standardise these labels.
    boolean knownLoss =
        rules.isJudged()
            && input.encoding().recipe() != null
            && (!isInherited || input.target().hasClasses());
    // XGBoost's losses are whatever eval_metric names, which may be meant to rise.
    boolean isLoss = !context.settings().pairs(Options.PARAM).containsKey("eval_metric");
    Optional<String> diverged =
        isLoss
            ? Divergence.of(best == 0 ? losses : losses.subList(0, best), knownLoss, input, score)
            : Optional.empty();
    if (diverged.isPresent()) {
      context.fail("%s", diverged.get());
      score = null;
    } else {
      announce(source, best, losses.size());
    }
    Map<String, Object> figures = score == null ? null : score.figures();
    ModelOrigin origin =
        new ModelOrigin(
            parts.application(),
            ModelOrigin.timeOf(context.wall()),
            context.get(Options.INPUT_PATHS).stream().map(SecretMasking::masked).toList(),
            input.schedule().rows(),
            best == 0 ? losses.size() : best,
            source.step(),
            input.schedule().rowsPerUpdate(context.get(Options.MODE)),
            ResolvedSettings.of(context.settings(), input, rules.isJudged()));
    return new ExportPhase(
        assigner,
        parts.output(),
        new ExportPhase.Source(source, rules.isJudged() ? servers : null, input, origin, figures),
        this::interruption,
        (model, sha256, written) -> {
          noteKeys(written);
          context.succeed(
              new JobResult(
                  model,
                  sha256,
                  figures,
                  last.rowsPerEpoch(),
                  input.badRows(),
                  input.skippedLines()));
        });
  }

  private void announce(CheckpointRef source, int best, int epochs) {
    if (best > 0) {
      bestEpoch = best;
      context.note(
          JobEvent.Type.PHASE,
          "Publishing %s %s, the best of %s.".formatted(rules.epochWord(), best, epochs));
    }
    if (score != null && !score.beatsConstant()) {
      context.warn("On the validation rows the model is no better than a constant.");
    }
    context.log("Writing the model from %s.", source.name());
  }

  private void noteKeys(List<ModelPart> written) {
    long pending = written.stream().mapToLong(ModelPart::pendingKeys).sum();
    long expired = written.stream().mapToLong(ModelPart::expiredKeys).sum();
    if (pending > 0) {
      context.note(
          JobEvent.Type.PHASE,
          "Left out %s that fewer rows than --min-count have had so far."
              .formatted(HumanReadable.count(pending, "key")));
    }
    if (expired > 0) {
      context.note(
          JobEvent.Type.PHASE,
          "Dropped %s by --expire-after.".formatted(HumanReadable.count(expired, "key")));
    }
  }
}
