package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;
import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.JobResult;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.driver.DriverContext;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Drives a job in which Weft trains a model. The workers go through these phases:
 *
 * <pre>
 * Survey     -> Profile     the lanes are counted, and the job has no encoding yet
 * Profile    -> Survey      the encoding is known, so labels can be checked and validation rows read
 * Survey     -> Training    the lanes are counted under the encoding
 * Training   -> Validation  a checkpoint holds every batch, and there are validation rows
 * Training   -> Export      the same, with no validation rows
 * Validation -> Training    a server was lost, and the servers may fall back to an older checkpoint
 * Validation -> Export      every lane has been scored
 * </pre>
 *
 * <p>The job succeeds in Export. A new master goes straight to Training if the snapshot has the
 * input's statistics, and otherwise begins with a survey. This class makes every transition: a
 * phase is given only the parts that it works with, and a function for each of its own moves.
 */
public final class TrainingJobDriver extends BuiltInJobDriver {
  private final JobType.Training job;
  private final TrainingRules rules;
  private final ServerGroup servers;
  private final ServerCheckpoints checkpoints;
  private Phase phase;

  /** What goes with the orders. */
  private @Nullable Encoding encoding;

  private @Nullable InputStatistics statistics;

  public TrainingJobDriver(DriverContext parts, JobType.Training job, TrainingRules rules) {
    super(parts);
    this.job = job;
    this.rules = rules;
    MasterSnapshot.Input input = parts.snapshot().input();
    servers = new ServerGroup(context, registry, parts.checkpoints(), input != null);
    checkpoints = new ServerCheckpoints(context, servers, parts.checkpoints());
    phase =
        input == null
            ? survey(job.inherited())
            : train(statisticsOf(input.lanes(), input.encoding()));
  }

  @Override
  public boolean advance(boolean stopping) {
    servers.checkForLosses();
    Phase first = phase;
    Phase before;
    do {
      before = phase;
      assigner.reconcile(phase instanceof TrainingPhase);
      phase = phase.advance();
    } while (!phase.equals(before) && !context.isDecided());
    if (phase instanceof TrainingPhase) {
      checkpoints.reconcile(
          stopping, registry.isBeingPreempted(), requireNonNull(statistics).schedule());
    }
    return !phase.equals(first);
  }

  @Override
  public void order() {
    order(Role.WORKER, phase::assignmentOf, encoding);
    InputStatistics known = statistics;
    if (known == null) {
      order(Role.SERVER, server -> new Assignment.Idle(), null);
    } else {
      order(
          Role.SERVER,
          server -> servers.assignmentOf(server, known.schedule(), checkpoints.cut()),
          encoding);
    }
  }

  @Override
  public String activity() {
    return phase.activity();
  }

  @Override
  public boolean isSavedSince(long time, boolean stopping) {
    return !(phase instanceof TrainingPhase)
        || servers.serving() == null
        || checkpoints.hasSavedSince(time);
  }

  /**
   * While the servers train, their work is on checkpoints, which go on if training stands still.
   */
  @Override
  public boolean onWorked(Task task) {
    if (task.role == Role.SERVER) {
      checkpoints.onServerProgress();
    }
    return task.role == Role.WORKER || servers.serving() == null || servers.isFinished();
  }

  @Override
  public boolean isRecovering() {
    return servers.isRecovering();
  }

  @Override
  public int epochs() {
    return context.settings().get(Options.EPOCHS);
  }

  @Override
  public @Nullable InputStatistics statistics() {
    return statistics;
  }

  private Phase survey(@Nullable Encoding known) {
    encoding = known;
    return new SurveyPhase(
        context,
        assigner,
        known != null,
        lanes -> known == null ? profile(lanes) : begin(lanes, known));
  }

  private Phase profile(List<LaneRowCounts> lanes) {
    context.log("Every lane is counted. Profiling the columns and labels.");
    return new ProfilePhase(
        context, assigner, lanes, new ProfileMerger(job.target(), rules), this::survey);
  }

  private Phase begin(List<LaneRowCounts> lanes, Encoding known) {
    InputStatistics input = statisticsOf(lanes, known);
    String length = (rules.mayConverge() ? "at most " : "") + count(epochs(), rules.epochWord());
    context.note(
        JobEvent.Type.PHASE,
        "Training on %s for %s.",
        count(input.schedule().rows(), "row"),
        length);
    return train(input);
  }

  private Phase train(InputStatistics input) {
    statistics = input;
    encoding = input.encoding();
    return new TrainingPhase(
        context, assigner, servers, checkpoints, input, rules, last -> validate(input, last));
  }

  private Phase validate(InputStatistics input, CheckpointRef last) {
    if (input.validationRows() == 0) {
      return export(input, last, null);
    }
    context.log("Training has ended. Validating %s.", last.name());
    return new ValidationPhase(
        assigner,
        servers,
        input,
        last,
        () -> train(input),
        metrics -> export(input, last, metrics));
  }

  private Phase export(
      InputStatistics input, CheckpointRef last, @Nullable Map<String, Number> metrics) {
    context.log("Writing the model from %s.", last.name());
    return new ExportPhase(
        assigner,
        output,
        last,
        (model, sha256) ->
            context.succeed(
                new JobResult(model, sha256, metrics, last.rowsPerEpoch(), input.badRows())));
  }

  private InputStatistics statisticsOf(List<LaneRowCounts> lanes, Encoding known) {
    Schedule schedule = job.method().schedule(context.settings(), lanes);
    return new InputStatistics(lanes, known, job.target(), schedule);
  }
}
