package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.trainer.InjectedFault;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** Running out of any kind of memory ends the task, and names the option to raise. */
public class MemoryIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aWorkerSaysWhichMemoryRanOut() {
    Job job = workspace.startHeldBack(workspace.controlled().with("--workers 1 --max-restarts 4"));
    Status status = job.await("training", Status::isWhole);

    for (InjectedFault fault :
        List.of(
            InjectedFault.FILL_HEAP,
            InjectedFault.FILL_DIRECT_MEMORY,
            InjectedFault.FILL_CONTAINER,
            InjectedFault.MAP_ADDRESS_SPACE)) {
      workspace.control().order("worker-0", fault);
      status = job.awaitReplacement(status.task("worker-0"));
    }
    workspace.letFinish(job);

    assertThat(job.events("MASTER")).isEmpty();
    assertThat(job.events("WARNING"))
        .extracting(Event::message)
        .noneMatch(message -> message.contains("avoid"));

    assertThat(job.events("FAILURE"))
        .extracting(Event::message)
        .allSatisfy(message -> assertThat(message).contains("worker-0", "Raise --worker-memory"))
        .satisfiesExactly(
            heap -> assertThat(heap).contains("ran out of heap"),
            direct -> assertThat(direct).contains("ran out of direct memory"),
            real -> assertThat(real).contains("killed by YARN", "of its 1 GB of memory"),
            virtual ->
                assertThat(virtual)
                    .contains(
                        "of its 2.1 GB of virtual memory",
                        "vmem-check-enabled",
                        "vmem-pmem-ratio"));
  }

  @Test
  public void aModelTooLargeForItsServerFailsTheJob() {
    // 12,000 keys of 4,096 weights and their optimizer's state are 390 MB.
    Job job =
        workspace.start(
            workspace
                .controlled()
                .withParam("ballast", 4096)
                .with("--workers 1 --server-memory 512m --max-restarts 1 --checkpoint-every 1h"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("server-0", "ran out of direct memory", "--server-memory", "--servers");
  }
}
