package io.weft.client.submit;

import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.OutputRecord;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.OozieAction;
import io.weft.client.cli.SignalHandler;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.JobFolders;
import io.weft.client.folders.OutputRepair;
import io.weft.client.folders.SubmissionLock;
import io.weft.client.follow.FinalReport;
import io.weft.client.follow.JobFollower;
import io.weft.client.follow.SubmittedJob;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.FileCache;
import io.weft.client.staging.StagingFolder;
import io.weft.client.staging.WeftJar;
import io.weft.client.yarn.ClusterCheck;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.job.ContainerLaunch;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobSpec;
import io.weft.core.job.YarnResources;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;

/**
 * Takes a checked job to YARN, or to the application that already runs it, and follows it.
 *
 * <p>A submission asks the {@link ResubmissionCheck} what to do, checks the cluster, and stages the
 * job's files. It then takes the {@link SubmissionLock}, asks again, claims the folders and
 * submits. So of two commands for the same folders one submits, and the other attaches or is
 * refused. A submission that fails removes what it had made, unless contact was lost and YARN may
 * have the application.
 *
 * <p>It runs on the command's thread. Only {@link #killOnSignal} runs on a shutdown hook's.
 */
public final class JobSubmitter {
  /** Failures of the master count against {@code --max-restarts} for this long. */
  private static final Duration ATTEMPT_WINDOW = Duration.ofHours(1);

  private final CheckedJob job;
  private final Settings settings;
  private final JobFolders folders;
  private final WeftJar weftJar;
  private final List<File> addOns;
  private final YarnConnection yarn;
  private final Terminal terminal;

  public JobSubmitter(CheckedJob job, WeftJar weftJar, YarnConnection yarn, Terminal terminal)
      throws IOException {
    this.job = job;
    this.settings = job.settings();
    this.folders = job.folders();
    this.weftJar = weftJar;
    this.addOns = job.findAddOns(weftJar.file());
    this.yarn = yarn;
    this.terminal = terminal;
  }

  public ExitCode run() throws IOException {
    OutputRepair.finishInterrupted(folders, yarn::isRunning, terminal);
    ResubmissionCheck.Decision decision = decideWithoutLock();
    if (decision instanceof ResubmissionCheck.Done done) {
      terminal.say("This job has already run. Add --overwrite to run it again.");
      if (settings.get(Options.DETACH)) {
        terminal.result(done.summary().application());
      } else {
        FinalReport.show(done.summary(), Optional.of(done.output()), terminal);
      }
      return ExitCode.SUCCEEDED;
    }
    if (decision instanceof ResubmissionCheck.Attach attach) {
      ApplicationId id = SubmittedJob.parseId(attach.application());
      try (SignalHandler signals = SignalHandler.onSignal(() -> killOnSignal(id))) {
        terminal.say("Attached to " + id + ", which is already running this job.");
        return follow(id, signals);
      }
    }
    OutputRecord earlier = OutputRecord.read(folders.conf(), folders.output());
    ApplicationSubmissionContext context = createApplication();
    ApplicationId id = context.getApplicationId();
    try (SignalHandler signals = SignalHandler.onSignal(() -> killOnSignal(id))) {
      if (start(context, (ResubmissionCheck.Start) decision, signals)) {
        terminal.say("Submitted " + id);
        if (earlier.hasResult()) {
          terminal.say(
              "The result of " + earlier.application() + " stays until this job replaces it.");
        }
        return follow(id, signals);
      }
    }
    // Another submission claimed the folders meanwhile: attach to it, or refuse.
    return run();
  }

  /**
   * Decides without taking the lock. If that gives a refusal while another submission may have been
   * changing the folders, decides again under the lock.
   */
  private ResubmissionCheck.Decision decideWithoutLock() throws IOException {
    Map<Path, FolderOwner> owners = folders.owners();
    try {
      return decide();
    } catch (CommandException refusal) {
      if (!SubmissionLock.isTaken(folders) && folders.owners().equals(owners)) {
        throw refusal;
      }
      SubmissionLock lock = SubmissionLock.take(folders, terminal::warn);
      try (lock) {
        return decide();
      }
    }
  }

  private ResubmissionCheck.Decision decide() throws IOException {
    try {
      return new ResubmissionCheck(job).decide(yarn::isRunning);
    } catch (CommandException e) {
      // Nothing has been submitted yet, so even lost contact is reported as a refusal.
      throw CommandException.refused(ErrorMessages.of(e));
    }
  }

  private ApplicationSubmissionContext createApplication() throws IOException {
    Path staging = job.config().folderUnderHome(Options.STAGING_DIR);
    JobFolders.checkWritable(folders.conf(), Options.STAGING_DIR.flag(), staging);
    try {
      return new ClusterCheck(yarn, job.config()).createApplication();
    } catch (CommandException e) {
      throw CommandException.refused(ErrorMessages.of(e));
    }
  }

  /** Returns false, with nothing running, if another submission has taken the folders. */
  private boolean start(
      ApplicationSubmissionContext context, ResubmissionCheck.Start decision, SignalHandler signals)
      throws IOException {
    StagingFolder staging = StagingFolder.of(job.config(), context.getApplicationId());
    List<Cleanup> onFailure = new ArrayList<>(List.of(staging::remove));
    try {
      stage(context, staging);

      List<Path> made = folders.missing();
      onFailure.add(() -> folders.removeIfEmpty(made));
      SubmissionLock lock = SubmissionLock.take(folders, terminal::warn);
      try (lock) {
        // Staging takes time, and the same job may have been submitted meanwhile, as by a workflow
        // scheduler's retry.
        if (!decide().equals(decision)) {
          return false;
        }
        if (signals.hasBegun()) {
          throw new CommandException(ExitCode.STOPPED, "Ended by a signal. Nothing was submitted.");
        }
        if (withdrawIfOvertaken(context.getApplicationId(), claimAndSubmit(context, decision))) {
          return false;
        }
      }
      onFailure.clear();
      // Now, while YARN starts the master.
      tryOrWarn(() -> staging.removeEndedNeighbours(yarn, Instant.now()));
      tryOrWarn(() -> FileCache.of(job.config()).evict(Instant.now()));
      return true;
    } catch (CommandException e) {
      if (e.isLostContact()) {
        // The job may be running, so its files must stay.
        onFailure.clear();
      }
      throw e;
    } finally {
      onFailure.forEach(this::tryOrWarn);
    }
  }

  /** Stages the job's files, and fills in what YARN asks of a new application. */
  private void stage(ApplicationSubmissionContext context, StagingFolder staging)
      throws IOException {
    JobSecret secret =
        settings.get(Options.ENCRYPT) ? JobSecret.random().withTls() : JobSecret.random();
    MasterCredentials master = MasterCredentials.of(job, secret, terminal::warn);
    JobSpec spec =
        new StagingUploader(job, staging).upload(weftJar, addOns, secret, master.kerberos());
    context.setApplicationType(SubmittedJob.TYPE);
    context.setApplicationName(job.name());
    settings.find(Options.QUEUE).ifPresent(context::setQueue);
    settings.find(Options.PRIORITY).map(Priority::newInstance).ifPresent(context::setPriority);
    try {
      Set<String> tags = new HashSet<>(settings.get(Options.TAGS));
      tags.addAll(folders.conf().getTrimmedStringCollection(OozieAction.CHILD_TAG));
      context.setApplicationTags(tags);
    } catch (IllegalArgumentException e) {
      throw CommandException.refused("--tags: " + Diagnostics.brief(e) + ".");
    }
    context.setResource(YarnResources.of(ContainerShape.ofMaster(settings)));
    context.setKeepContainersAcrossApplicationAttempts(true);
    context.setMaxAppAttempts(settings.get(Options.MAX_RESTARTS) + 1);
    context.setAttemptFailuresValidityInterval(ATTEMPT_WINDOW.toMillis());
    context.setCancelTokensWhenComplete(!master.borrowed());
    context.setAMContainerSpec(
        new ContainerLaunch(spec, folders.conf()).ofMaster(master.credentials()));
  }

  /**
   * Marks the folders as this application's, and submits it. On failure it restores the earlier
   * marks, unless YARN may have the application.
   */
  private FolderOwner claimAndSubmit(
      ApplicationSubmissionContext context, ResubmissionCheck.Start decision) throws IOException {
    String id = context.getApplicationId().toString();
    String checkpoints = settings.find(Options.CHECKPOINT_DIR).orElse(null);
    FolderOwner claim =
        new FolderOwner(id, job.folderFingerprint(), checkpoints, decision.retention());
    try {
      folders.claim(claim);
      yarn.call(client -> client.submitApplication(context));
      return claim;
    } catch (IOException | CommandException e) {
      if (e instanceof CommandException command && command.isLostContact()) {
        throw JobFollower.lostContact(context.getApplicationId(), e);
      }
      tryOrWarn(() -> folders.release(id, decision.owners()));
      throw e;
    }
  }

  /**
   * Kills the application just submitted if another has claimed its folders since, and returns
   * whether it did. That can happen if this submission stalled for so long that it lost the lock.
   */
  private boolean withdrawIfOvertaken(ApplicationId id, FolderOwner claim) {
    try {
      return !folders.owners().values().stream().allMatch(claim::equals)
          && yarn.kill(id, "Another submission claimed the same folders.");
    } catch (IOException | CommandException e) {
      throw JobFollower.lostContact(id, e);
    }
  }

  private ExitCode follow(ApplicationId id, SignalHandler signals) {
    // The signal's own kill may have come before YARN knew the application.
    if (signals.hasBegun()) {
      killOnSignal(id);
    }
    try (SubmittedJob submitted = new SubmittedJob(id, yarn, job.config())) {
      if (settings.get(Options.DETACH)) {
        terminal.result(id.toString());
        tryOrWarn(() -> terminal.announce(submitted.report()));
        job.notes().forEach(terminal::say);
        return ExitCode.SUCCEEDED;
      }
      submitted.setOutput(folders.output().toString());
      boolean mayLeave = !folders.conf().getBoolean(SignalHandler.TEMPORARY_CLUSTER, false);
      JobFollower follower = new JobFollower(submitted, terminal);
      Duration timeout = settings.get(Options.START_TIMEOUT);
      return ExitCode.of(
          follower.followAsSubmitter(job.notes(), timeout, () -> mayLeave && signals.hasHungUp()));
    }
  }

  private void killOnSignal(ApplicationId id) {
    String why = "The command that submitted the job was ended by a signal.";
    tryOrWarn(() -> yarn.kill(id, Diagnostics.of(why, folders.output().toString())));
  }

  /** Does something whose failure must not hide or change the command's result. */
  private void tryOrWarn(Cleanup cleanup) {
    try {
      cleanup.run();
    } catch (IOException | CommandException e) {
      terminal.warn(ErrorMessages.of(e));
    }
  }

  private interface Cleanup {
    void run() throws IOException;
  }
}
