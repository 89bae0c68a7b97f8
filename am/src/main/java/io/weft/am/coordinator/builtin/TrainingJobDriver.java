package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;
import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.checkpoints.CompletedCheckpoints;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.features.Classes;
import io.weft.core.features.ColumnReport;
import io.weft.core.features.Encoding;
import io.weft.core.features.ProfileMerger;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.TrainingReport;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Drives a job in which Weft trains a model. The workers go through these phases:
 *
 * <pre>
 * survey     -> profile     the lanes are counted, and the encoding is not known for every column
 * profile    -> survey      the encoding is known, so labels and validation rows can be read
 * survey     -> training    the lanes are counted under the encoding
 * training   -> validation  a checkpoint holds every batch, or {@link EarlyStopping} has judged the last epoch
 * training   -> export      the same, with no validation rows
 * validation -> export      every lane has been scored
 * validation, export -> training  the checkpoint to publish is damaged
 * </pre>
 *
 * <p>The job succeeds in the export. A new master goes straight to training if the snapshot has the
 * input's statistics, and otherwise begins with a survey. This class and {@link Publication} make
 * every transition: a phase is given only the parts that it works with, and a function for each of
 * its own moves.
 */
public final class TrainingJobDriver extends BuiltInJobDriver {

  private final Dependencies dependencies;
  private final JobType.Training job;
  private final TrainingRules rules;
  private final ServerGroup servers;
  private final ServerCheckpoints checkpoints;
  private final CompletedCheckpoints completed;
  private Phase phase;

  /** The encoding that is sent with the tasks' orders; null until it is known. */
  private @Nullable Encoding encoding;

  private @Nullable InputStatistics statistics;
  private @Nullable EarlyStopping judge;
  private List<ColumnReport> columns = List.of();

  private @Nullable Publication publication;

  public TrainingJobDriver(Dependencies dependencies, JobType.Training job, TrainingRules rules) {
    super(dependencies);
    this.dependencies = dependencies;
    this.job = job;
    this.rules = rules;
    completed = dependencies.checkpoints().completed;
    InputStatistics input = dependencies.snapshot().input();
    servers = new ServerGroup(context, registry, dependencies.checkpoints(), input != null);
    checkpoints = new ServerCheckpoints(context, servers, dependencies.checkpoints());
    phase = input == null ? survey(job.gainsColumns() ? null : job.inherited()) : train(input);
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
          stopping, registry.isBeingPreempted(), requireNonNull(statistics).schedule(), judge);
    }
    return !phase.equals(first);
  }

  @Override
  public void order() {
    order(Role.WORKER, phase::assignmentOf, encoding);
    order(Role.SERVER, this::assignmentOfServer, statistics == null ? null : encoding);
  }

  @Override
  public String activity() {
    return phase.activity();
  }

  @Override
  public boolean isSavedSince(long time) {
    return !(phase instanceof TrainingPhase)
        || servers.serving() == null
        || checkpoints.hasSavedSince(time);
  }

  /**
   * While the servers serve an unfinished model, the work that their heartbeats show is writing
   * checkpoints. That goes on even if training stands still, so it is not progress for the job.
   */
  @Override
  public boolean onWorked(Task task) {
    if (task.role == Role.SERVER) {
      checkpoints.onServerProgress();
    }
    return task.role == Role.WORKER
        || servers.serving() == null
        || servers.isFinished()
        || servers.isPinned();
  }

  @Override
  public boolean isRecovering() {
    return servers.isRecovering();
  }

  /** Servers that have gone back to the best epoch undo nothing. */
  @Override
  public boolean isProgress(long generation) {
    return !servers.isBehind() || !servers.isCurrent(generation);
  }

  @Override
  public int epochs() {
    return context.get(Options.EPOCHS);
  }

  @Override
  public @Nullable InputStatistics statistics() {
    return statistics;
  }

  @Override
  public @Nullable TrainingReport report() {
    if (statistics == null) {
      return null;
    }
    CheckpointRef newest = completed.newest();
    return new TrainingReport(
        publication == null ? null : publication.constant(),
        publication == null ? null : publication.bestEpoch(),
        newest == null ? List.of() : newest.meanLosses(statistics.schedule()),
        newest == null
            ? List.of()
            : newest.scores().stream().map(score -> Math.abs(score.loss())).toList(),
        ResolvedSettings.of(context.settings(), statistics, rules.isJudged()),
        columns);
  }

  private Assignment assignmentOfServer(Task server) {
    return statistics == null
        ? new Assignment.Idle()
        : servers.assignmentOf(
            server,
            statistics.schedule(),
            phase instanceof TrainingPhase ? checkpoints.cut() : null,
            phase instanceof ExportPhase export ? export.folderForServers() : null);
  }

  /** The workers parse their lanes and count the rows. With an encoding they check labels too. */
  private Phase survey(@Nullable Encoding known) {
    encoding = known;
    List<LaneRowCounts> lanes = new ArrayList<>();
    LanePass<?, ?> pass =
        new LanePass<>(assigner, LanePass.SURVEY, Assignment.Survey::new, lanes::add);
    return new Phase.Pass(READING, pass, () -> afterSurvey(lanes, known));
  }

  /** Bad input fails the job here. */
  private Phase afterSurvey(List<LaneRowCounts> lanes, @Nullable Encoding known) {
    boolean noRows = lanes.stream().allMatch(lane -> lane.trainingRows() == 0);
    if (known == null && !noRows) {
      return profile(lanes);
    }
    lanes.forEach(lane -> countBadRows(lane.badRows(), lane.firstBadRow(), lane.skippedLines()));
    checkBadRows();
    if (known == null || noRows) {
      context.fail("--input has no rows that can be trained on.");
      return phase;
    }
    Schedule schedule = job.method().schedule(context.settings(), lanes, weightsPerRow(known));
    InputStatistics input = new InputStatistics(lanes, known, job.target(), schedule);
    if (input.validationRows() == 0 && !context.get(Options.VALIDATION).isEmpty()) {
      context.fail("--validation has no rows that can be scored.");
    }
    if (context.isDecided()) {
      return phase;
    }
    String length =
        (rules.mayConverge() || context.get(Options.PATIENCE) > 0 ? "at most " : "")
            + count(epochs(), rules.epochWord());
    String rows = count(schedule.rows(), "row");
    context.note(JobEvent.Type.PHASE, "Training on %s for %s.".formatted(rows, length));
    return train(input);
  }

  private double weightsPerRow(Encoding known) {
    int scores = job.target() == Target.MULTICLASS ? known.classes().size() : 1;
    return Math.max(1, known.entriesPerRow()) * Math.max(job.weightsPerKey(), scores);
  }

  /** The workers sum up their parsed rows, from which the job's encoding is worked out. */
  private Phase profile(List<LaneRowCounts> lanes) {
    context.log("Every lane is counted. Profiling the columns and labels.");
    ProfileMerger merger =
        new ProfileMerger(job.target(), job.rules(), rules.scalesLabel(), rules.growsTrees());
    Function<List<Integer>, Assignment> forLanes =
        due -> new Assignment.Profile(due.stream().map(lanes::get).toList());
    LanePass<?, ?> pass = new LanePass<>(assigner, LanePass.PROFILE, forLanes, merger::add);
    return new Phase.Pass(READING, pass, () -> afterProfile(merger));
  }

  private Phase afterProfile(ProfileMerger merger) {
    try {
      Encoding inherited = job.inherited();
      Encoding found =
          inherited == null
              ? merger.encoding()
              : inherited.extendedBy(merger.encoding(inherited.classes()));
      if (!found.classes().isEmpty()) {
        context.note(JobEvent.Type.PHASE, Classes.describe(job.target(), found.classes()));
      }
      if (found.recipe() != null) {
        ColumnReport.of(job.rules().columns(), found)
            .forEach(made -> context.note(JobEvent.Type.PHASE, made.describe()));
      }
      return survey(found);
    } catch (FatalException e) {
      context.fail("%s", e.getMessage());
      return phase;
    }
  }

  private Phase train(InputStatistics input) {
    statistics = input;
    encoding = input.encoding();
    columns = ColumnReport.of(job.rules().columns(), input.encoding());
    EarlyStopping each =
        rules.isJudged() && context.get(Options.PATIENCE) > 0
            ? new EarlyStopping(context, assigner, servers, completed, input)
            : null;
    judge = each;
    Publication end =
        new Publication(
            dependencies,
            assigner,
            servers,
            rules,
            input,
            job.inherited() != null,
            () -> train(input));
    publication = end;
    return new TrainingPhase(
        context,
        assigner,
        servers,
        checkpoints,
        input,
        rules,
        each,
        last ->
            each == null
                ? end.ofLast(last)
                : end.ofBest(last, checkpoints.lastOfThisGeneration() != null, each));
  }
}
