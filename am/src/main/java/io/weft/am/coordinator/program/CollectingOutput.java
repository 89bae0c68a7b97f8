package io.weft.am.coordinator.program;

import com.google.common.collect.Maps;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.JobResult;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.core.control.Assignment;
import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The program has succeeded. What is left of it is stopped, and the ranks' output is gathered. If
 * they have none, their last step stands in for it.
 */
final class CollectingOutput implements ProgramState {
  private final CoordinatorContext context;
  private final RankGroup group;
  private final ProgramCheckpoints checkpoints;
  private final OutputStagingFolder output;
  private final Supplier<ProgramState> runAgain;

  /** Identifies the present try at copying the ranks' output. Each try has a new id. */
  private long transferId;

  private boolean wantsLastStep;

  CollectingOutput(
      CoordinatorContext context,
      RankGroup group,
      ProgramCheckpoints checkpoints,
      OutputStagingFolder output,
      Supplier<ProgramState> runAgain) {
    this.context = context;
    this.group = group;
    this.checkpoints = checkpoints;
    this.output = output;
    this.runAgain = runAgain;
    transferId = context.nextStamp();
  }

  @Override
  public ProgramState advance(boolean stopping) {
    // A rank that is lost no longer counts as done, and its output must be made again.
    if (!group.hasSucceeded(context.get(Options.FRAMEWORK))) {
      output.abandon();
      return runAgain.get();
    }
    checkpoints.reconcile(group, true);
    output.request();
    String folder = output.path();
    List<TaskState.Transferred> sent = RankAssignment.transferred(group.done(), transferId);
    Optional<String> error = RankAssignment.firstError(sent);
    if (error.isPresent()) {
      output.onFailed(error.get());
      transferId = context.nextStamp();
    } else if (folder != null && sent.size() == group.done().size()) {
      if (!wantsLastStep
          && !context.settings().has(Options.CHECKPOINT_FOLDER)
          && sent.stream().allMatch(each -> each.parts().isEmpty())) {
        wantsLastStep = true;
        transferId = context.nextStamp();
      } else {
        merge(folder, sent);
      }
    }
    return this;
  }

  @Override
  public ProgramCommand commandOf(RankAssignment rank) {
    return ProgramCommand.HALT;
  }

  @Override
  public Optional<Assignment.Transfer> outputTransferOf(RankAssignment rank) {
    return Optional.ofNullable(output.path())
        .filter(folder -> rank.isWorker() && checkpoints.isSettled())
        .flatMap(folder -> transferOf(rank, folder));
  }

  private Optional<Assignment.Transfer> transferOf(RankAssignment rank, String folder) {
    if (wantsLastStep) {
      return Optional.of(new Assignment.Transfer.LastStep(transferId, folder));
    }
    boolean adds = context.settings().has(Options.CHECKPOINT_FOLDER) && rank.rank() > 0;
    return (adds ? group.first().folderFiles(transferId) : Optional.of(List.<String>of()))
        .map(first -> new Assignment.Transfer.Output(transferId, folder, first));
  }

  @Override
  public String activity() {
    return "gathering the program's output";
  }

  private void merge(String folder, List<TaskState.Transferred> outcomes) {
    TreeMap<String, StoredFile> parts = new TreeMap<>();
    // The first worker may still have the older version of a file that another has written again.
    Set<String> added =
        outcomes.stream()
            .skip(1)
            .flatMap(sent -> sent.folderFiles().stream())
            .collect(Collectors.toSet());
    for (TaskState.Transferred sent : outcomes) {
      for (int i = 0; i < sent.parts().size(); i++) {
        if (added.contains(sent.names().get(i))
            && !sent.folderFiles().contains(sent.names().get(i))) {
          continue;
        }
        StoredFile part = sent.parts().get(i);
        StoredFile other = parts.putIfAbsent(sent.names().get(i), part);
        if (other != null
            && (other.length() != part.length() || !other.checksum().equals(part.checksum()))) {
          failOnClash(sent.names().get(i));
        }
      }
    }
    // A name also clashes if it is one rank's file and another rank's folder. Since '0' follows
    // '/', the range holds exactly the names that begin with name + "/".
    parts.keySet().stream()
        .filter(name -> !parts.subMap(name + "/", name + "0").isEmpty())
        .forEach(this::failOnClash);
    if (parts.isEmpty()) {
      String advice =
          context
              .settings()
              .find(Options.CHECKPOINT_FILE)
              .or(() -> context.settings().find(Options.CHECKPOINT_FOLDER))
              .map("When it ended, it had saved nothing at %s in its working folder."::formatted)
              .orElse(
                  "To keep what it saves, name that with --checkpoint-file or --checkpoint-folder,"
                      + " or save into $WEFT_OUTPUT_DIR.");
      context.warn("The program left nothing, so model/ is empty. %s", advice);
    }
    Map<String, String> files = Maps.transformValues(parts, part -> folder + "/" + part.name());
    StagedResult staged = new StagedResult.Files(JobFiles.MODEL, Map.copyOf(files));
    context.succeed(new JobResult(staged, null, null, List.of(), 0, 0));
  }

  private void failOnClash(String name) {
    context.fail(
        "Two ranks wrote different files named %s in WEFT_OUTPUT_DIR. Let one rank write it, or put"
            + " the rank in its name.",
        name);
  }
}
