package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

/** A job is stopped, its checkpoints are damaged, and it is submitted again. */
public class ResumeIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void resumesFromTheNewestIntactCheckpointOrSaysThatThereIsNone() throws IOException {
    Submission submission = workspace.controlled().with("--workers 1 --servers 2");
    Job first = workspace.startHeldBack(submission);
    Status status = first.awaitCheckpoint();
    first.await("a second checkpoint", later -> later.checkpointStep() > status.checkpointStep());
    workspace.cluster().weft("stop", first.id()).expect(0);
    assertThat(first.finish().expect(3).summary().state()).isEqualTo("STOPPED");
    assertThat(first.has("_SUCCESS")).isFalse();
    List<Path> oldestFirst = checkpoints();
    assertThat(oldestFirst).hasSizeGreaterThanOrEqualTo(3);

    for (Path checkpoint : oldestFirst) {
      flipAByte(checkpoint);
    }
    workspace.cluster().weft("checkpoints", "verify", workspace.path("out.checkpoints")).expect(1);
    Result refused = workspace.start(submission.with("--servers 1")).finish().expect(1);
    assertThat(refused.summary().diagnostics()).contains("No checkpoint is intact");
    assertThat(checkpoints()).as("after a failed job").isEqualTo(oldestFirst);

    // All but the newest are mended, since any of them may be the base of the next.
    int newest = oldestFirst.size() - 1;
    for (Path checkpoint : oldestFirst.subList(0, newest)) {
      flipAByte(checkpoint);
    }
    workspace.control().letGo();
    Job last = workspace.start(submission.with("--servers 3"));
    workspace.letFinish(last);
    assertThat(last.events("WARNING"))
        .extracting(Event::message)
        .singleElement()
        .asString()
        .contains(
            oldestFirst.get(newest).getName(),
            "Falling back to " + oldestFirst.get(newest - 1).getName());
    assertThat(last.events("RESTORE"))
        .singleElement()
        .satisfies(
            restore -> {
              assertThat(restore.message()).contains(oldestFirst.get(newest - 1).toString());
              assertThat(restore.step()).isGreaterThan(status.checkpointStep());
            });
  }

  private List<Path> checkpoints() throws IOException {
    return Arrays.stream(
            workspace.cluster().hdfs().globStatus(workspace.path("out.checkpoints/checkpoint-*")))
        .map(FileStatus::getPath)
        .toList();
  }

  /** Through HDFS, whose own checksums therefore agree. A second call undoes it. */
  private void flipAByte(Path checkpoint) throws IOException {
    FileSystem hdfs = workspace.cluster().hdfs();
    Path shard = hdfs.globStatus(new Path(checkpoint, "partitions-*"))[1].getPath();
    byte[] bytes;
    try (InputStream in = hdfs.open(shard)) {
      bytes = in.readAllBytes();
    }
    bytes[bytes.length / 2] ^= 1;
    try (OutputStream out = hdfs.create(shard)) {
      out.write(bytes);
    }
  }
}
