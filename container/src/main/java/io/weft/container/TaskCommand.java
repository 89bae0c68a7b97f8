package io.weft.container;

import io.weft.container.host.ContainerEnvironment;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.job.MemoryBudget;
import io.weft.core.settings.Options;
import io.weft.core.training.TrainingMethod;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The command line and the environment of a built-in task. */
record TaskCommand(String task, JobSpec job, String visibleGpus) {

  ProcessBuilder forIncarnation(long incarnation, int agentPort) {
    ContainerShape shape = ContainerShape.of(Role.of(task), job.settings());
    MemoryBudget whole = MemoryBudget.ofTask(shape.megabytes());
    // Trees and the rows that they grow on, a mapped model and CUDA's own lie outside the heap.
    boolean outside =
        job.jobType().work() == TrainingMethod.BOOSTING
            || job.jobType().work() == TrainingMethod.PREDICTION
            || shape.gpus() > 0;
    MemoryBudget memory = outside ? whole.leavingRoom() : whole;
    List<String> command = ContainerEnvironment.java(memory);
    command.addAll(memory.taskOptions(Role.of(task)));
    command.add("-XX:ActiveProcessorCount=" + shape.cores());
    command.add("-Dorg.bytedeco.javacpp.cachedir=" + Path.of("tmp", "javacpp").toAbsolutePath());
    command.add("-XX:ErrorFile=" + ContainerEnvironment.logFolder().resolve("hs_err_%p.log"));
    command.addAll(
        List.of(
            TaskMain.class.getName(),
            task,
            Long.toString(incarnation),
            Integer.toString(agentPort)));
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    Map<String, String> users = job.settings().pairs(Options.ENV);
    // Otherwise it starts a thread for each of the node's cores. A model asks for its own share.
    environment.put("OPENBLAS_NUM_THREADS", "1");
    environment.putAll(users);
    // What the user sets adds to what Weft needs, and cannot take it away.
    environment.put(
        "CLASSPATH", ContainerEnvironment.searchPath("CLASSPATH", job.classPath(), users));
    environment.put(
        "LD_LIBRARY_PATH", ContainerEnvironment.searchPath("LD_LIBRARY_PATH", List.of(), users));
    environment.put("CUDA_VISIBLE_DEVICES", visibleGpus);
    environment.put("WEFT_TASK", task);
    environment.put(ContainerEnvironment.MARK_VARIABLE, ContainerEnvironment.mark(incarnation));
    return builder;
  }
}
