package io.weft.client.submit;

import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.OutputRecord;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.SignalHandler;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.JobFolders;
import io.weft.client.folders.OutputFolder;
import io.weft.client.folders.OutputRepair;
import io.weft.client.folders.SubmissionLock;
import io.weft.client.follow.FinalReport;
import io.weft.client.follow.JobFollower;
import io.weft.client.follow.SubmittedJob;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.FileCache;
import io.weft.client.staging.StagingFolder;
import io.weft.client.yarn.ClusterCheck;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.job.Diagnostics;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.Summary;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;

/** Takes a checked job to YARN, or to the application that already runs it. For one thread. */
public final class JobSubmitter {

  private final CheckedJob job;
  private final Settings settings;
  private final SubmissionContextBuilder form;
  private final YarnConnection yarn;
  private final Terminal terminal;

  public JobSubmitter(CheckedJob job, File jar, YarnConnection yarn, Terminal terminal)
      throws IOException {
    this.job = job;
    this.settings = job.settings();

    this.yarn = yarn;
    this.terminal = terminal;
    this.form = SubmissionContextBuilder.of(job, jar, this::warn);
  }

  public ExitCode run() throws IOException {
    OutputRepair.finishInterrupted(job.folders(), yarn::isRunning, this::warn);
    ResubmissionCheck.Verdict verdict = judgeBeforeTurn();
    if (verdict instanceof ResubmissionCheck.Done done) {
      return showDone(done.summary());
    }
    if (verdict instanceof ResubmissionCheck.Attach attach) {
      ApplicationId id = SubmittedJob.parseId(attach.application());
      try (SignalHandler signals = SignalHandler.onSignal(() -> kill(id))) {
        terminal.say("Attached to " + id + ", which is already running this job.");
        return follow(id, signals);
      }
    }
    Optional<String> standing =
        Optional.of(OutputRecord.read(job.conf(), job.folders().output()))
            .filter(OutputRecord::hasResult)
            .map(OutputRecord::application);
    ApplicationSubmissionContext context = admit();
    ApplicationId id = context.getApplicationId();
    try (SignalHandler signals = SignalHandler.onSignal(() -> kill(id))) {
      if (start(context, (ResubmissionCheck.Start) verdict, signals)) {
        terminal.say("Submitted " + id);
        standing.ifPresent(
            earlier ->
                terminal.say("The result of " + earlier + " stays until this job replaces it."));
        return follow(id, signals);
      }
    } // Another submission claimed the folders meanwhile: attach to it, or refuse.
    return run();
  }

  /** A refusal stands only if no other submission was changing the folders meanwhile. */
  private ResubmissionCheck.Verdict judgeBeforeTurn() throws IOException {
    Map<Path, FolderOwner> owners = job.folders().owners();
    try {
      return judge();
    } catch (CommandException refusal) {
      if (!SubmissionLock.isTaken(job.folders()) && job.folders().owners().equals(owners)) {
        throw refusal;
      }
      SubmissionLock lock = SubmissionLock.take(job.folders(), this::warn);
      try (lock) {
        return judge();
      }
    }
  }

  private ResubmissionCheck.Verdict judge() throws IOException {
    try {
      return new ResubmissionCheck(job, yarn::isRunning).judge();
    } catch (CommandException e) {
      // Nothing has been submitted, so lost contact too is a refusal.
      throw CommandException.refused(ErrorMessages.of(e));
    }
  }

  private ApplicationSubmissionContext admit() throws IOException {
    JobFolders.checkWritable(
        job.conf(), Options.STAGING_DIR.flag(), StagingFolder.root(job.config()));
    try {
      return new ClusterCheck(yarn, settings, job.conf()).admit().getApplicationSubmissionContext();
    } catch (CommandException e) {
      throw CommandException.refused(ErrorMessages.of(e));
    }
  }

  /** Returns false, with nothing running, if another submission has taken the folders. */
  private boolean start(
      ApplicationSubmissionContext context, ResubmissionCheck.Start verdict, SignalHandler signals)
      throws IOException {
    StagingFolder staging = StagingFolder.of(job.config(), context.getApplicationId());
    List<Chore> undoing = new ArrayList<>(List.of(staging::remove));
    try {
      form.fill(context, staging);
      tidy(() -> staging.removeEndedNeighbours(yarn, Instant.now()));
      tidy(() -> FileCache.of(job.config()).evict(Instant.now()));
      List<Path> made = job.folders().missing();
      undoing.add(() -> job.folders().removeIfEmpty(made));
      SubmissionLock lock = SubmissionLock.take(job.folders(), this::warn);
      try (lock) {
        // Staging takes time, and a scheduler's retry may have come in between.
        if (!judge().equals(verdict)) {
          return false;
        }
        if (signals.hasBegun()) {
          throw new CommandException(ExitCode.STOPPED, "Ended by a signal. Nothing was submitted.");
        }
        if (maybeWithdraw(context.getApplicationId(), claimAndSubmit(context, verdict))) {
          return false;
        }
      }
      undoing.clear();
      return true;
    } catch (CommandException e) {
      if (e.isLostContact()) {
        // The job may be running.
        undoing.clear();
      }
      throw e;
    } finally {
      undoing.forEach(this::tidy);
    }
  }

  /** Takes the claim back, unless YARN has the application or may have it. */
  private FolderOwner claimAndSubmit(
      ApplicationSubmissionContext context, ResubmissionCheck.Start verdict) throws IOException {
    String id = context.getApplicationId().toString();
    FolderOwner claim =
        new FolderOwner(
            id,
            job.folderFingerprint(),
            job.folders().checkpoints().toString(),
            verdict.retention());
    try {
      job.folders().claim(claim);
      yarn.call(client -> client.submitApplication(context));
      return claim;
    } catch (IOException | CommandException e) {
      if (e instanceof CommandException command && command.isLostContact()) {
        throw JobFollower.lostContact(context.getApplicationId(), e);
      }
      tidy(() -> job.folders().release(id, verdict.owners()));
      throw e;
    }
  }

  /** A submission that stalled may have had its turn taken from it. The later claim stands. */
  private boolean maybeWithdraw(ApplicationId id, FolderOwner claim) {
    try {
      return !job.folders().owners().values().stream().allMatch(claim::equals)
          && yarn.kill(id, "Another submission claimed the same folders.");
    } catch (IOException | CommandException e) {
      throw JobFollower.lostContact(id, e);
    }
  }

  private ExitCode follow(ApplicationId id, SignalHandler signals) {
    // The signal's own kill may have come before YARN knew the application.
    if (signals.hasBegun()) {
      kill(id);
    }
    try (SubmittedJob application = new SubmittedJob(id, yarn, job.config())) {
      application.knowSettings(settings);
      if (!settings.get(Options.DETACH)) {
        return ExitCode.of(
            new JobFollower(application, terminal)
                .opening(job.kind().notes())
                .endingItWithoutMasterAfter(settings.get(Options.START_TIMEOUT))
                .leavingOn(
                    () ->
                        signals.hasHungUp()
                            && !job.conf().getBoolean(SignalHandler.TEMPORARY_CLUSTER, false))
                .follow());
      }
      terminal.result(id.toString());
      tidy(() -> terminal.announce(application.report()));
      job.kind().notes().forEach(terminal::say);
      return ExitCode.SUCCEEDED;
    }
  }

  private ExitCode showDone(Summary summary) {
    terminal.say("This job has already run. Add --overwrite to run it again.");
    if (settings.get(Options.DETACH)) {
      terminal.result(summary.application());
    } else {
      FinalReport.show(
          summary,
          Optional.of(new OutputFolder(job.conf(), job.folders().output(), summary.application())),
          terminal);
    }
    return ExitCode.SUCCEEDED;
  }

  private void kill(ApplicationId id) {
    String why = "The command that submitted the job was ended by a signal.";
    tidy(() -> yarn.kill(id, Diagnostics.of(why, job.folders().output().toString())));
  }

  /** Does something whose failure must not hide or change the command's result. */
  private void tidy(Chore chore) {
    try {
      chore.run();
    } catch (IOException | CommandException e) {
      warn(ErrorMessages.of(e));
    }
  }

  private void warn(String warning) {
    terminal.say("Warning: " + warning);
  }

  private interface Chore {
    void run() throws IOException;
  }
}
