package io.weft.container.program;

import io.weft.container.checkpoint.RunFolder;
import io.weft.container.host.ContainerEnvironment;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.framework.Launch;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.Options;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The variables of a program's process, on top of the container's own. */
record ProcessEnvironment(String task, JobSpec job, ProgramHome home, List<String> gpus) {
  /**
   * The ranks here that get a copy of the checkpoint of their own. Any other shares the first's.
   */
  List<Integer> restorers(RunSpec run) {
    int local = job.settings().get(Options.FRAMEWORK).ranksPerWorker(gpus.size());
    int copies =
        job.settings().get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL ? local : 1;
    return IntStream.range(0, copies).mapToObj(i -> run.rank() * local + i).toList();
  }

  /** The {@code --checkpoint-file} or the {@code --checkpoint-folder}. A job has one at most. */
  Optional<String> savedName() {
    return job.settings()
        .find(Options.CHECKPOINT_FILE)
        .or(() -> job.settings().find(Options.CHECKPOINT_FOLDER));
  }

  /** The user's values replace Weft's defaults and the framework's, but not what Weft must know. */
  Map<String, String> of(Launch launch, int processes, RunSpec run) {
    Map<String, String> users = job.settings().pairs(Options.ENV);
    RunFolder folder = home.run(run.id());
    Map<String, String> variables = new TreeMap<>();
    int cores = ContainerShape.of(Role.of(task), job.settings()).cores();
    for (String library : List.of("OMP", "MKL", "OPENBLAS")) {
      variables.put(library + "_NUM_THREADS", Integer.toString(Math.max(1, cores / processes)));
    }
    variables.put("HOME", home.user().toString());
    // Short, because Python's multiprocessing puts sockets there.
    variables.put("TMPDIR", home.shortened(home.temporary()).toString());
    // YARN's own default. The agent's value of 1 would slow a program with many threads.
    variables.put("MALLOC_ARENA_MAX", "4");
    variables.put("PYTHONUNBUFFERED", "1");
    variables.put("PYTHONFAULTHANDLER", "1");
    variables.putAll(launch.environment());
    variables.putAll(users);
    // A shipped script is a link into YARN's cache, where Python would look for its neighbours in
    // vain.
    variables.put(
        "PYTHONPATH",
        ContainerEnvironment.searchPath(
            "PYTHONPATH",
            List.of(home.python().toString(), Path.of("").toAbsolutePath().toString()),
            users));
    variables.putAll(ContainerEnvironment.variablesOfAnyTask(job, gpus, run.id()));
    variables.put("WEFT_TASK", task);
    variables.put("WEFT_RANK", Integer.toString(launch.rank()));
    variables.put("WEFT_WORLD_SIZE", Integer.toString(launch.worldSize()));
    variables.put("WEFT_RESTART_COUNT", Integer.toString(run.restarts()));
    variables.put("WEFT_CHECKPOINT_DIR", folder.checkpoints(launch.rank()).toString());
    variables.put("WEFT_OUTPUT_DIR", folder.output(launch.rank()).toString());
    variables.put("WEFT_REPORT_DIR", folder.reports().toString());
    if (run.checkpoint() != null && !job.settings().has(Options.CHECKPOINT_FOLDER)) {
      int copy = restorers(run).contains(launch.rank()) ? launch.rank() : restorers(run).get(0);
      variables.put("WEFT_RESTORE_DIR", folder.restored(copy).toString());
    }
    if (!job.settings().get(Options.INPUT_PATHS).isEmpty()) {
      variables.put("WEFT_INPUT_SOCKET", home.socket().toString());
    }
    return variables;
  }
}
