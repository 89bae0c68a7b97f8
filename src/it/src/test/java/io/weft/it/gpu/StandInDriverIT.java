package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Lab;
import io.weft.it.LabelledNode;
import io.weft.it.SharedCluster;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** GPUs by count, through the real JCuda binding and a driver that can only list devices. */
public class StandInDriverIT {
  @Rule public final Lab lab = new Lab();

  @Rule public final LabelledNode node = new LabelledNode();

  private File driver;

  @Before
  public void buildTheDriver() {
    driver = new File(lab.getRoot(), "libcuda.so.1");
    List<Object> gcc =
        List.of(
            "gcc",
            "-shared",
            "-fPIC",
            "-Wall",
            "-Werror",
            "-Wl,-soname,libcuda.so.1",
            "-o",
            driver,
            Build.HOME.resolve("src/it/src/test/c/libcuda-stand-in.c"));
    try (Child child = new Child(lab.getRoot().toPath(), Map.of(), gcc)) {
      child.result().expect(0);
    }
  }

  @Test
  public void twoWorkersOnANodeGetDifferentDevicesAndTheServerNone() throws Exception {
    lab.strings().holdBack();
    Submission submission =
        lab.puppet()
            .with("--workers 2 --worker-gpus 1")
            .with("--native-libs", driver)
            .with("--node-label", SharedCluster.LABEL);
    Child submit = lab.yarnJar(submission.words());
    Job job = lab.adopt(new Job(lab.cluster(), submit.application(), submission.output()));
    Status status = job.await("training", Status::isWhole);

    List<String> devices = new ArrayList<>();
    for (Status.Task task : status.tasks()) {
      assertThat(task.gpus()).as(task.name()).hasSize(task.isWorker() ? 1 : 0);
      assertThat(Processes.environment(task.pid()))
          .contains("CUDA_VISIBLE_DEVICES=" + String.join(",", task.gpus()));
      devices.addAll(task.gpus());
    }
    assertThat(devices)
        .containsExactlyInAnyOrder(
            "GPU-00000000-5afe-4000-8000-0123456789ab", "GPU-00000001-5afe-4000-8000-0123456789ab");
    assertThat(status.tasks()).allMatch(node::runs);

    Status.Task victim = status.task("worker-1");
    job.kill(victim.pid());
    assertThat(job.awaitReplacement(victim).task("worker-1").gpus())
        .as("after a restart in place")
        .isEqualTo(victim.gpus());

    lab.letFinish(job);
    Result result = submit.result().expect(0);
    assertThat(result.err()).contains("Warning", "computes on the CPU");
  }
}
