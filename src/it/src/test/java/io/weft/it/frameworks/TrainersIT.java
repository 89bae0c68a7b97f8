package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** Stock scripts for Hugging Face's Trainer and for Lightning, on two ranks in two containers. */
public class TrainersIT {
  private static final int STEPS = 250;

  /** Prints the steps that TensorBoard's own reader finds for a tag, in all runs of a folder. */
  private static final String READ_STEPS =
      """
      import sys
      from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer
      runs = EventMultiplexer().AddRunsFromDirectory(sys.argv[1]).Reload()
      tagged = [run for run, tags in runs.Runs().items() if sys.argv[2] in tags["scalars"]]
      print(len(tagged), sorted({each.step for run in tagged for each in runs.Scalars(run, sys.argv[2])}))
      """;

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void theTrainerResumesToTheSameWeightsAfterAKilledRankAndALostContainer()
      throws IOException {
    ExampleRun run = run("huggingface", "out/runs");
    double undisturbed = run.undisturbedLoss();

    Job job = run.start();
    job.await("a third of the steps", status -> status.step() > STEPS / 3);
    assertThat(job.has("tensorboard")).as("event files, while it runs").isTrue();
    run.kill(job, "worker-1", Status.Task::pid);
    run.kill(job, "worker-0", Status.Task::agentPid);

    run.assertRecovered(job, undisturbed, 1e-9, "worker-1", "worker-0");
    // The model has dropout, so this holds only if each rank got its own random state back.
    assertThat(job.read("model/out/model.safetensors"))
        .isEqualTo(
            new Job(job.cluster(), "", workspace.path("undisturbed").toString())
                .read("model/out/model.safetensors"));
    assertThat(
            workspace
                .cluster()
                .hdfs()
                .globStatus(workspace.path("out/model/out/checkpoint-*/rng_state_*")))
        .extracting(file -> file.getPath().getParent().getName() + "/" + file.getPath().getName())
        .containsExactly(
            "checkpoint-225/rng_state_0.pth",
            "checkpoint-225/rng_state_1.pth",
            "checkpoint-250/rng_state_0.pth",
            "checkpoint-250/rng_state_1.pth");
    assertThat(job.text("_status.json")).contains("\"train/loss\"", "\"eval/loss\"");
    assertThat(stepsInTensorBoard("train/loss"))
        .as("of several runs")
        .matches("[23] \\[10, 20, 30, .*, 240, 250]");
  }

  @Test
  public void lightningResumesAfterAStopAndAKilledRank() throws IOException {
    ExampleRun run = run("lightning", "logs");
    double undisturbed = run.undisturbedLoss();

    Job first = run.start();
    first.await("two epochs", status -> savedStep(first, status) >= 50);
    assertThat(workspace.cluster().weft("stop", first.id()).expect(0).summary().recoveries())
        .isEmpty();
    // In new containers, so that Lightning finds its folder at another path.
    Job job = run.start();
    job.kill(
        job.await(
                "half of the steps",
                status -> status.workersStarted() == 2 && savedStep(job, status) >= STEPS / 2)
            .task("worker-1")
            .pid());

    // Under torchrun too, Lightning comes to other weights once it has resumed.
    run.assertRecovered(job, undisturbed, 0.02, "worker-1");
    assertThat(Example.Metrics.of(job).resumedAt()).isGreaterThanOrEqualTo(100);
    assertThat(job.has("model/out/last-v1.ckpt")).isTrue();
    assertThat(stepsInTensorBoard("loss")).endsWith("239, 249]");
  }

  @Test
  public void kerasGetsItsBackupBackAndItsScalarsAreNamedByTheirFolders() throws IOException {
    String script =
        """
        import os, keras, numpy as np
        x = np.random.default_rng(0).normal(size=(64, 4))
        model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
        model.compile("sgd", "mse")
        def end(epoch, logs):
            os.system("sleep 1")
        done = model.fit(x, x.sum(1), validation_split=0.25, epochs=60, verbose=0, callbacks=[
            keras.callbacks.BackupAndRestore("out/backup"), keras.callbacks.TensorBoard("logs"),
            keras.callbacks.LambdaCallback(on_epoch_end=end if os.environ["WEFT_RESTART_COUNT"] == "0" else None)])
        os.makedirs("out", exist_ok=True)
        model.save("out/model.keras")
        open("out/first-epoch", "w").write(str(done.epoch[0]))
        """;
    Job job =
        workspace.start(
            Submission.program(
                    workspace.path("out"), Build.installed("tensorflow/bin/python"), "-c", script)
                .with("--workers 1 --checkpoint-folder out --tensorboard logs"));
    job.kill(
        job.await("a checkpoint", status -> status.checkpointStep() > 0).task("worker-0").pid());

    job.finish().expect(0);
    assertThat(Integer.parseInt(job.text("model/out/first-epoch"))).isPositive();
    assertThat(job.has("model/out/model.keras")).isTrue();
    assertThat(job.has("model/out/backup")).as("which Keras deletes at its end").isFalse();
    assertThat(job.text("_status.json"))
        .contains("\"train/epoch_loss\"", "\"validation/epoch_loss\"");
  }

  /** The highest step in the names of Lightning's committed files. */
  private static int savedStep(Job job, Status status) {
    String index =
        status.checkpoint() == null ? "" : job.text(status.checkpoint().path() + "/folder-0.json");
    return Pattern.compile("step=(\\d+)")
        .matcher(index)
        .results()
        .mapToInt(found -> Integer.parseInt(found.group(1)))
        .max()
        .orElse(0);
  }

  private ExampleRun run(String example, String events) {
    return new ExampleRun(
        workspace,
        new Example(example, Build.trainers().resolve("bin/python")),
        STEPS,
        submission ->
            submission.with(
                "--framework pytorch --workers 2 --checkpoint-folder out --tensorboard " + events),
        List.of());
  }

  private String stepsInTensorBoard(String tag) throws IOException {
    File local = new File(workspace.newFolder(), "events");
    workspace
        .cluster()
        .hdfs()
        .copyToLocalFile(false, workspace.path("out/tensorboard"), new Path(local.toURI()), true);
    try (Child reader =
        new Child(
            workspace.getRoot().toPath(),
            Map.of(),
            List.of(Build.installed("tensorflow/bin/python"), "-c", READ_STEPS, local, tag))) {
      return reader.result().expect(0).out().strip();
    }
  }
}
