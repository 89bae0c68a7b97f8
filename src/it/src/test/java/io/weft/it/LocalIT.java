package io.weft.it;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Submission;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** {@code submit --local}, whose cluster lives for one job. */
public class LocalIT {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void anInterruptInMidTrainingLeavesNoProcessAndNoTemporaryFile() throws IOException {
    new Clicks()
        .write(
            FileSystem.getLocal(new Configuration()), new Path(folder.getRoot() + "/rows"), 1000);
    File temporary = folder.newFolder();
    // A job in the background of a shell inherits an ignored SIGINT, unlike one at a terminal.
    List<Object> words = new ArrayList<>(List.of("env", "--default-signal=INT", Build.SCRIPT));
    words.addAll(
        Submission.of("rows", "out")
            .with("--workers 1 --epochs 100000 --checkpoint-every 1s")
            .words());
    words.add("--local");

    try (Child submit =
        new Child(
            folder.getRoot().toPath(),
            Map.of("JDK_JAVA_OPTIONS", "-Djava.io.tmpdir=" + temporary),
            words)) {
      await("a checkpoint")
          .failFast(submit::requireAlive)
          .until(() -> submit.err().contains("Saved step"));
      assertThat(Processes.marked(temporary.toString())).hasSizeGreaterThan(5);

      Processes.signal("INT", submit.handle());

      assertThat(submit.result().expect(3).summary().state()).isEqualTo("KILLED");
    }
    await("the end of every process")
        .untilAsserted(() -> assertThat(Processes.marked(temporary.toString())).isEmpty());
    assertThat(temporary).isEmptyDirectory();
    assertThat(new File(folder.getRoot(), "out.checkpoints"))
        .isDirectoryContaining(file -> file.getName().startsWith("checkpoint-"));
  }
}
