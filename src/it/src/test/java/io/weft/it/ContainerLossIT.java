package io.weft.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** Containers die in mid-training. */
public class ContainerLossIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aWorkerIsReplacedAndAServerComesBackFromHdfs() throws IOException {
    Job job =
        workspace.startHeldBack(
            workspace.controlled().with("--workers 2 --servers 2 --checkpoints-kept 1000"));
    Status before = job.awaitCheckpoint();

    job.kill(before.task("worker-1").agentPid());
    job.awaitReplacement(before.task("worker-1"));
    job.kill(before.task("server-1").agentPid());
    Status after = job.awaitReplacement(before.task("server-1"));
    job.awaitProgress();
    Summary summary = workspace.letFinish(job);

    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-1", "server-1");
    assertThat(summary.recoveries()).allMatch(recovery -> recovery.cause().contains("SIGKILL"));
    for (String victim : new String[] {"worker-1", "server-1"}) {
      assertThat(after.task(victim).container()).isNotEqualTo(before.task(victim).container());
    }
    for (String survivor : new String[] {"worker-0", "server-0"}) {
      assertThat(after.task(survivor).pid()).isEqualTo(before.task(survivor).pid());
    }

    assertThat(job.events("RESTORE")).as("only the server's loss rolls back").hasSize(1);
    Event restore = job.events("RESTORE").get(0);
    assertThat(restore.step()).isGreaterThanOrEqualTo(before.checkpointStep());
    long lostAt = job.events("FAILURE").get(1).time();
    FileStatus[] read =
        workspace
            .cluster()
            .hdfs()
            .globStatus(new Path(workspace.path("out.checkpoints"), "checkpoint-*/partitions-*"));
    assertThat(read)
        .filteredOn(file -> file.getAccessTime() > lostAt && file.getAccessTime() <= restore.time())
        .as("the files that the NameNode saw opened during the recovery")
        .extracting(FileStatus::getPath)
        .containsExactlyInAnyOrderElementsOf(
            filesOfChain(new Path(restore.message().replaceAll(".* in (.*)\\.", "$1"))));
  }

  /** Both servers' files in a checkpoint and, if it is an increment, in those that it adds to. */
  private List<Path> filesOfChain(Path checkpoint) throws IOException {
    List<Path> files =
        new ArrayList<>(
            List.of(
                new Path(checkpoint, "partitions-0000-0511"),
                new Path(checkpoint, "partitions-0512-1023")));
    try (Reader manifest =
        new InputStreamReader(
            workspace.cluster().hdfs().open(new Path(checkpoint, "manifest.json")), UTF_8)) {
      JsonElement base = JsonParser.parseReader(manifest).getAsJsonObject().get("base");
      if (base != null) {
        files.addAll(filesOfChain(new Path(checkpoint.getParent(), base.getAsString())));
      }
    }
    return files;
  }
}
