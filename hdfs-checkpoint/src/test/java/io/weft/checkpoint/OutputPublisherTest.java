package io.weft.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.Json;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Publishing by renames, and by copying to a store that has no atomic rename. */
@RunWith(Parameterized.class)
public class OutputPublisherTest {
  @Rule public final TemporaryFolder temporary = new TemporaryFolder();
  @Parameterized.Parameter public String scheme;

  private final Configuration conf = new Configuration();
  private File folder;
  private Path output;
  private Path fenced;

  /** A local disk under another name, so that it is taken for an object store. */
  public static final class Store extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("store:///");
    }

    @Override
    public boolean rename(Path from, Path to) {
      throw new AssertionError("A rename on the store");
    }
  }

  private static final class Killed extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @Parameterized.Parameters(name = "{0}")
  public static List<String> schemes() {
    return List.of("file", "store");
  }

  @Before
  public void makeFolders() throws IOException {
    conf.set("fs.store.impl", Store.class.getName());
    folder = temporary.newFolder();
    output = new Path(scheme + ":" + folder);
    fenced = OutputPublisher.fencedFolder(conf, output, new Path("file:" + temporary.newFolder()));
  }

  @Test
  public void aResultReplacesWeftsFilesAndNoOthers() throws IOException {
    write("notes.txt", "mine");
    succeed(1, "predictions");
    fail(2);
    succeed(3, "model");

    assertThat(files())
        .containsOnlyKeys(
            "notes.txt",
            "model/weights",
            "model/of-3",
            "summary.json",
            "_SUCCESS",
            OutputRecord.FILE);
    assertThat(files().get("_SUCCESS")).contains(application(3));
    assertResultIsOf(3);
  }

  @Test
  public void aFailureLiesApartFromAFinishedResult() throws IOException {
    assertThat(fail(1)).isEqualTo(output);
    assertThat(files()).containsOnlyKeys("summary.json", OutputRecord.FILE);
    succeed(2, "model");
    fail(3);

    assertThat(fail(4)).isEqualTo(new Path(output, "_unfinished"));
    assertResultIsOf(2);
    assertThat(StoredSummary.find(conf, output, application(3))).isEmpty();
    assertThat(StoredSummary.find(conf, output, application(4)).orElseThrow().summary().state())
        .isEqualTo(JobState.FAILED);
  }

  @Test
  public void aFileThatIsNotOnRecordStopsItWithNothingChanged() throws IOException {
    for (String name :
        List.of("model/net.py", "model/weights", "model/of-2", "_unfinished/summary.json")) {
      makeFolders();
      succeed(1, "model");
      fail(2);
      write(name, "the user's own");
      Map<String, String> before = files();

      assertThatThrownBy(() -> succeed(2, "model"))
          .isInstanceOf(ForeignFileException.class)
          .hasMessageContaining(name);
      assertThat(files()).isEqualTo(before);
    }
  }

  @Test
  public void whereverAMasterIsKilledOneWholeResultRemains() throws IOException {
    Set<String> survivors = new HashSet<>();
    for (int calls = 0; ; calls++) {
      makeFolders();
      succeed(1, "model");
      FreezingConfiguration dying = new FreezingConfiguration(conf);
      dying.freezeAfter(
          calls,
          () -> {
            throw new Killed();
          });
      try {
        publishResult(dying, FencedFolder.takeOver(dying, fenced, attempt(2, 1)), 2, "model");
        break;
      } catch (Killed expected) {
        if (files().containsKey("_SUCCESS")) {
          assertResultIsOf(files().get("_SUCCESS").contains(application(1)) ? 1 : 2);
        }
      }

      boolean committed =
          OutputPublisher.isInterrupted(conf, fenced) || files().containsKey("model/of-2");
      try (FencedFolder next = FencedFolder.takeOver(conf, fenced, attempt(2, 2))) {
        new OutputPublisher(conf, output, next).finishInterrupted();
      }
      assertResultIsOf(committed ? 2 : 1);
      assertThat(OutputPublisher.isInterrupted(conf, fenced)).isFalse();
      survivors.add(files().get("model/weights"));
    }
    assertThat(survivors).containsExactlyInAnyOrder("1", "22");
  }

  @Test
  public void whatAnotherApplicationCommittedIsNeverInstalled() throws IOException {
    succeed(1, "model");
    File left = new File(fenced.toUri().getPath(), "_incoming-" + attempt(2, 1));
    FileUtils.writeStringToFile(new File(left, "_SUCCESS"), "", UTF_8);

    try (FencedFolder held = FencedFolder.takeOver(conf, fenced, attempt(3, 1))) {
      new OutputPublisher(conf, output, held).finishInterrupted();
    }
    assertResultIsOf(1);
    assertThat(left).doesNotExist();
  }

  @Test
  public void aResultThatLostAFileIsNotWhole() throws IOException {
    succeed(1, "model");
    Files.delete(new File(folder, "model/weights").toPath());

    assertThat(OutputRecord.read(conf, output).hasWholeResult(conf, output, "model")).isFalse();
  }

  private void assertResultIsOf(int job) throws IOException {
    OutputRecord record = OutputRecord.read(conf, output);
    assertThat(record.application()).isEqualTo(application(job));
    assertThat(record.hasWholeResult(conf, output, "model")).isTrue();
    assertThat(new File(folder, "model").list()).containsExactlyInAnyOrder("weights", "of-" + job);
    assertThat(files().get("model/weights")).isEqualTo(Integer.toString(job).repeat(job));
    assertThat(StoredSummary.find(conf, output, application(job)).orElseThrow().folder())
        .isEqualTo(output);
  }

  private void succeed(int job, String product) throws IOException {
    try (FencedFolder held = FencedFolder.takeOver(conf, fenced, attempt(job, 1))) {
      publishResult(conf, held, job, product);
    }
  }

  private void publishResult(Configuration with, FencedFolder held, int job, String product)
      throws IOException {
    Path staged = held.scratch("export");
    held.fileSystem()
        .write(new Path(staged, "weights"), Integer.toString(job).repeat(job).getBytes(UTF_8));
    held.fileSystem().write(new Path(staged, "of-" + job), new byte[0]);
    new OutputPublisher(with, output, held)
        .publishResult(
            new FolderOwner(application(job), Map.of(), null, Retention.NONE),
            staged,
            product,
            summary(job, JobState.SUCCEEDED));
  }

  private Path fail(int job) throws IOException {
    try (FencedFolder held = FencedFolder.takeOver(conf, fenced, attempt(job, 1))) {
      return new OutputPublisher(conf, output, held)
          .publishUnfinished(application(job), summary(job, JobState.FAILED));
    }
  }

  private void write(String name, String text) throws IOException {
    FileUtils.writeStringToFile(new File(folder, name), text, UTF_8);
  }

  private Map<String, String> files() throws IOException {
    Map<String, String> files = new TreeMap<>();
    for (File file : FileUtils.listFiles(folder, null, true)) {
      files.put(
          folder.toPath().relativize(file.toPath()).toString(), Files.readString(file.toPath()));
    }
    return files;
  }

  private static Map<String, String> summary(int job, JobState state) {
    return Map.of("summary.json", Json.write(Summary.bare(application(job), state, "")));
  }

  private static String application(int job) {
    return "application_17_000" + job;
  }

  private static String attempt(int job, int number) {
    return "appattempt_17_000" + job + "_" + number;
  }
}
