package io.weft.am.coordinator.program;

import com.google.common.collect.Maps;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The program has succeeded. What is left of it is stopped, and the ranks' output is gathered. */
final class CollectingOutput implements ProgramState {
  private final ProgramContext program;
  private final ClusterSpec cluster;
  private long id;
  private @Nullable Succeeded success;

  CollectingOutput(ProgramContext program, ClusterSpec cluster) {
    this.program = program;
    this.cluster = cluster;
    this.id = program.context.nextStamp();
  }

  @Nullable Succeeded success() {
    return success;
  }

  @Override
  public ProgramState advance() {
    // Unless the first worker decides, a rank's lost output must be made again.
    List<RankAssignment> givers =
        program.workers().stream()
            .filter(assigned -> assigned.hasEnded(ProgramExit.Kind.DONE))
            .toList();
    if (program.framework.firstWorkerDecides()
        ? program.seats.get(0).isLost()
        : givers.size() < program.workers().size()) {
      program.output.forget();
      return new StoppingProgram(program, cluster, List.of());
    }
    program.uploading.reconcile(program.workers(), true);
    program.output.maybeRequest();
    String folder = program.output.path();
    List<TaskState.Transferred> sent =
        givers.stream().flatMap(assigned -> assigned.transferred(id).stream()).toList();
    Optional<String> error =
        sent.stream().map(TaskState.Transferred::error).filter(Objects::nonNull).findFirst();
    if (error.isPresent()) {
      program.output.onWriteFailed(error.get());
      id = program.context.nextStamp();
    } else if (folder != null && sent.size() == givers.size()) {
      merge(folder, givers);
    }
    return this;
  }

  @Override
  public Assignment dutyOf(RankAssignment assigned) {
    String folder = program.output.path();
    return folder == null || !assigned.isWorker() || !program.uploading.isSettled()
        ? program.duty(assigned, cluster, Assignment.Program.ProgramCommand.HALT)
        : new Assignment.Program(
            assigned.run(),
            cluster,
            Assignment.Program.ProgramCommand.HALT,
            program.uploading.saved(),
            new Assignment.Transfer(id, null, folder));
  }

  @Override
  public String activity() {
    return "gathering the program's output";
  }

  private void merge(String folder, List<RankAssignment> givers) {
    TreeMap<String, StoredFile> parts = new TreeMap<>();
    for (RankAssignment assigned : givers) {
      TaskState.Transferred sent = assigned.transferred(id).orElseThrow();
      for (int i = 0; i < sent.parts().size(); i++) {
        String name = sent.names().get(i);
        StoredFile part = sent.parts().get(i);
        StoredFile other = parts.putIfAbsent(name, part);
        if (other != null
            && (other.length() != part.length() || !other.checksum().equals(part.checksum()))) {
          clash(name);
        }
      }
    }
    parts.keySet().stream()
        .filter(name -> !parts.subMap(name + "/", name + "0").isEmpty())
        .forEach(this::clash);
    if (program.context.failure() == null) {
      success =
          new Succeeded(
              new StagedResult.Files(
                  JobFiles.MODEL,
                  Map.copyOf(Maps.transformValues(parts, part -> folder + "/" + part.name()))),
              null,
              null,
              List.of(),
              0);
    }
  }

  private void clash(String name) {
    program.context.fail(
        "Two ranks wrote different files named %s in WEFT_OUTPUT_DIR. Let one rank write it, or put the rank in its name."
            .formatted(name));
  }
}
