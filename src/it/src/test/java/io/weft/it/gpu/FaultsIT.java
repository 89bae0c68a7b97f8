package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.Rule;
import org.junit.Test;

/** Missing, busy, failing and hanging devices, before a task starts and while it trains. */
public class FaultsIT {
  @Rule(order = 0)
  public final StandIn standIn = new StandIn();

  @Rule(order = 1)
  public final Workspace workspace = new Workspace();

  @Test
  public void hungAndBusyNodesAreGivenBackAndBadDevicesPassedOver() throws IOException {
    // A node gets a quarter of the start timeout, which must hold one hung probe and two others.
    Submission submission =
        workspace
            .script("echo \"$CUDA_VISIBLE_DEVICES\" >\"$TEST_DIR/seen\"")
            .with("--workers 1 --worker-gpus 1 --max-restarts 0 --start-timeout 112s");
    String nodes =
        """
        case $TURN in
          1) export STAND_IN_FAULTS=2:frozen ;;
          2) export STAND_IN_GPUS=2 STAND_IN_FAULTS=0:busy,1:exclusive ;;
          3) export STAND_IN_FAULTS=0:busy,1:wrong,2:hanging ;;
        esac
        """;
    Job job = workspace.run(standIn.under(submission, nodes));

    assertThat(
            StandIn.deviceOf(
                Files.readString(workspace.getRoot().toPath().resolve("seen")).strip()))
        .isEqualTo(3);
    assertThat(job.events("FAILURE"))
        .extracting(Event::message)
        .satisfiesExactly(
            hung -> assertThat(hung).contains("did not list the GPUs within 14.0 s"),
            busy ->
                assertThat(busy)
                    .contains("Another process uses 15564 MB", "CUDA_ERROR_DEVICE_UNAVAILABLE"));
  }

  @Test
  public void ifNoNodeCanServeTheJobFailsAndSaysWhyForEach() throws IOException {
    String nodes =
        """
        case $TURN in
          1) export STAND_IN_GPUS=0 ;;
          2) export STAND_IN_GPUS=1 ;;
          3) export STAND_IN_FAULTS=any:failing ;;
        esac
        """;
    Job job =
        workspace.start(
            standIn.under(workspace.script("true").with("--workers 1 --worker-gpus 2"), nodes));

    assertThat(
            job.finish()
                .expect(1)
                .summary()
                .diagnostics()
                .lines()
                .filter(line -> line.matches(" +localhost:\\d+: .*")))
        .satisfiesExactlyInAnyOrder(
            node -> assertThat(node).contains("CUDA_ERROR_NO_DEVICE"),
            node -> assertThat(node).contains("YARN granted 2, and CUDA shows 1"),
            node -> assertThat(node).contains("CUDA_ERROR_ECC_UNCORRECTABLE"));
  }

  @Test
  public void aNetworkOnAGpuReachesTheCpusAccuracyThoughItsDeviceFailsAndHangs()
      throws IOException {
    Submission network =
        network().with("--epochs 3 --batch-size 500 --learning-rate 0.02 --progress-timeout 8s");
    Job cpu = workspace.start(network.with("--output", workspace.path("cpu")));
    Job gpu =
        workspace.start(
            standIn.under(
                network.with("--worker-gpus 1"),
                "export STAND_IN_FAULTS=any:failing@200,any:hanging@400"));
    Summary expected = cpu.finish().expect(0).summary();
    Result result = gpu.finish().expect(0);

    assertThat(expected.measure("accuracy")).isGreaterThan(0.75);
    assertThat(result.summary().measure("accuracy"))
        .isCloseTo(expected.measure("accuracy"), within(0.002));
    assertThat(result.summary().measure("logloss"))
        .isCloseTo(expected.measure("logloss"), within(0.001));
    assertThat(result.summary().rowsPerEpoch()).isEqualTo(expected.rowsPerEpoch());
    assertThat(gpu.events("FAILURE"))
        .extracting(Event::message)
        .satisfiesExactly(
            failed -> assertThat(failed).contains("had a CUDA error", "ECC_UNCORRECTABLE"),
            hung -> assertThat(hung).contains("made no progress"));
    assertThat(gpu.events("WARNING"))
        .anyMatch(event -> event.message().contains("new containers will avoid it"));
    assertThat(gpu.events("THREADS").get(0).message()).contains("cuCtxSynchronize");
  }

  @Test
  public void runningOutOfGpuMemoryIsNamed() throws IOException {
    Submission large =
        network().with("--worker-gpus 1 --max-restarts 0").withParam("hidden", "1024,1024");
    Job job = workspace.start(standIn.under(large, "export STAND_IN_MEGABYTES=2"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("worker-0", "ran out of GPU memory", "--batch-size");
  }

  private Submission network() {
    return workspace
        .logistic()
        .with("--model mlp --mode sync --workers 1 --lanes 2")
        .withParam("hidden", "21,9");
  }
}
