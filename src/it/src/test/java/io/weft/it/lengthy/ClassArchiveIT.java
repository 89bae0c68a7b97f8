package io.weft.it.lengthy;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Status;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * One node that keeps its archive in YARN's folder for the user, and enforces both of YARN's memory
 * limits often.
 */
public class ClassArchiveIT {
  @ClassRule public static final TemporaryFolder FOLDER = new TemporaryFolder();
  private static MiniCluster mini;

  @Rule public final Workspace workspace = new Workspace(() -> mini.cluster());

  @BeforeClass
  public static void startCluster() {
    mini =
        MiniCluster.start(
            FOLDER.getRoot().toPath(),
            List.of(
                "--nodes",
                "1",
                "-Dyarn.nodemanager.admin-env.WEFT_CLASS_ARCHIVES=",
                "-Dyarn.nodemanager.vmem-check-enabled=true",
                "-Dyarn.nodemanager.container-monitor.interval-ms=500"));
  }

  @AfterClass
  public static void stopCluster() throws IOException {
    mini.close();
  }

  @Test
  public void aFirstJobLeavesAnArchiveForItsRestartsAndForLaterJobsAndADamagedOneOnlyCostsTime()
      throws IOException {
    Job first = start("first");
    Status before = first.awaitCheckpoint();
    Path archive =
        await("an archive").until(ClassArchiveIT::archives, found -> !found.isEmpty()).get(0);
    assertThat(archive.getParent())
        .endsWithRaw(Path.of("usercache", System.getProperty("user.name"), "weft-classes"));
    assertThat(maps(before.masterPid())).doesNotContain(archive.toString());
    first.kill(before.task("worker-0").pid());
    assertThat(maps(first.awaitReplacement(before.task("worker-0")).task("worker-0").pid()))
        .contains(archive.toString());
    workspace.letFinish(first);
    assertThat(first.events("FAILURE")).as("only the kill").hasSize(1);

    Job later = start("later");
    Status status = later.awaitCheckpoint();
    Status.Task server = status.task("server-0");
    for (long pid :
        List.of(
            status.masterPid(), server.agentPid(), server.pid(), status.task("worker-0").pid())) {
      assertThat(maps(pid)).contains(archive.toString());
    }
    workspace.letFinish(later);
    Workspace.assertNoProcessIsLeft(later);

    assertThat(archive.toFile().setWritable(true)).isTrue();
    try (RandomAccessFile damaged = new RandomAccessFile(archive.toFile(), "rw")) {
      damaged.seek(1 << 20);
      damaged.write(new byte[8 << 20]);
    }
    Job last = start("last");
    assertThat(maps(last.awaitCheckpoint().masterPid())).doesNotContain(archive.toString());
    await("a new archive").until(ClassArchiveIT::archives, found -> found.size() == 1);
    workspace.letFinish(last);
    assertThat(last.events("FAILURE")).isEmpty();
  }

  private Job start(String output) {
    return workspace.startHeldBack(
        workspace
            .controlled()
            .with("--workers 1 --servers 1")
            .with("--output", workspace.path(output)));
  }

  private static String maps(long pid) throws IOException {
    return Files.readString(Path.of("/proc/" + pid + "/maps"));
  }

  /** Not by a walk of the whole folder, in which YARN makes and removes files meanwhile. */
  private static List<Path> archives() throws IOException {
    FileStatus[] found =
        FileSystem.getLocal(new Configuration())
            .getRaw()
            .globStatus(
                new org.apache.hadoop.fs.Path(
                    FOLDER.getRoot() + "/weft-cluster/yarn/*/*/usercache/*/weft-classes/*.jsa"));
    return Stream.of(found).map(file -> Path.of(file.getPath().toUri())).toList();
  }
}
