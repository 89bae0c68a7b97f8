package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** A job that an earlier release left unfinished goes on under this one. */
@RunWith(Parameterized.class)
public class UpgradeIT {
  /** As {@code src/fixtures/make} had it, since the input's time is part of a job's identity. */
  private static final FileTime INPUT_TIME = FileTime.fromMillis(1_000_000_000_000L);

  @Rule public final Workspace workspace = new Workspace();

  @Parameterized.Parameter public String release;

  @Parameterized.Parameters(name = "{0}")
  public static List<String> releases() throws IOException {
    return MoreFiles.listFiles(Build.FIXTURES).stream()
        .filter(Files::isDirectory)
        .map(folder -> folder.getFileName().toString())
        .toList();
  }

  @Test
  public void fromAChainOfIncrementsToTheModelThatTheReleaseCameTo() throws IOException {
    Path kept = copyOfTheFixtures();
    Job job =
        workspace.run(
            Submission.of("", kept.resolve("out").toUri())
                .with(Files.readString(kept.resolve("chain/options")).strip())
                .with("--checkpoint-dir", kept.resolve("chain.checkpoints").toUri())
                .with(
                    "-D",
                    "fs.viewfs.mounttable.fixtures.link./input="
                        + Files.setLastModifiedTime(kept.resolve("input/rows"), INPUT_TIME)
                            .getParent()
                            .toUri()));

    Summary then = Summary.parse(Files.readString(kept.resolve("chain/summary.json")));
    Summary now = job.finish().summary();
    assertThat(now.rowsPerEpoch()).isEqualTo(then.rowsPerEpoch());
    assertThat(now.modelSha256()).isEqualTo(then.modelSha256());
    assertThat(Files.readString(kept.resolve("out/events.jsonl"))).contains("Resumed from step");
  }

  @Test
  public void aProgramGetsItsFilesBack() throws IOException {
    Path kept = copyOfTheFixtures();
    workspace.run(
        Submission.program(kept.resolve("out").toUri(), "sh", "program.sh")
            .with("--workers 1")
            .with("--files", kept.resolve("input/program.sh"))
            .with("--checkpoint-dir", kept.resolve("program.checkpoints").toUri()));

    assertThat(kept.resolve("out/model/restored")).hasContent("seven");
  }

  private Path copyOfTheFixtures() throws IOException {
    File copy = workspace.newFolder();
    FileUtils.copyDirectory(Build.FIXTURES.resolve(release).toFile(), copy);
    return copy.toPath();
  }
}
