package io.weft.core.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.common.io.Resources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** With real JVMs, and a jar that holds {@link ClassSet} and a short list. */
public class ArchiveMakerTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private File jar;
  private ArchiveFolder folder;

  @Before
  public void makeAJar() throws IOException {
    folder = new ArchiveFolder(scratch.newFolder("a \"folder\"").toPath());
    jar = scratch.newFile("a \\ b.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar.toPath()))) {
      out.putNextEntry(new ZipEntry("io/weft/core/jvm/ClassSet.class"));
      Resources.copy(ClassSet.class.getResource("ClassSet.class"), out);
      out.putNextEntry(new ZipEntry("io/weft/core/jvm/classes.txt"));
      out.write(
          "n java/sql/Date\nn no/Such\nn no/Such a b c d e f g h\nc java/sql/Time\n"
              .getBytes(UTF_8));
    }
  }

  @Test
  public void aJvmFindsTheSetsClassesInTheArchive() throws Exception {
    ArchiveMaker.makeUnderLock(archive(), child -> false);

    Path file = archive().find().orElseThrow();
    assertThat(folder.files())
        .map(File::getName)
        .containsExactlyInAnyOrder(file.getFileName().toString(), archive().key() + ".lock");
    assertThat(loadWith(file, ClassSet.CONTAINER))
        .contains("java.sql.Date source: shared objects file (top)");
    assertThat(loadWith(file, ClassSet.CLIENT)).contains("java.sql.Time source: jrt:");
  }

  @Test
  public void aDamagedArchiveIsRemovedAndAChangedJarHasAnother() throws Exception {
    ClassArchive archive = archive();
    ArchiveMaker.makeUnderLock(archive, child -> false);
    Path file = archive.find().orElseThrow();

    assertThat(jar.setLastModified(5000)).isTrue();
    assertThat(archive().find()).isEmpty();

    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.delete(file);
    Files.write(file, bytes);
    assertThat(archive.find()).isEmpty();
    assertThat(file).doesNotExist();
  }

  @Test
  public void aChildThatMustYieldOrIsKilledLeavesNothingAndMayBeTriedAgain() {
    List<ProcessHandle> children = new ArrayList<>();
    assertThatIOException()
        .isThrownBy(() -> ArchiveMaker.makeUnderLock(archive(), children::add))
        .withMessageContaining("no memory");
    assertThatIOException()
        .isThrownBy(() -> ArchiveMaker.makeUnderLock(archive(), child -> !child.destroyForcibly()))
        .withMessageContaining("killed");

    assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    assertThat(folder.files()).map(File::getName).containsExactly(archive().key() + ".lock");
    assertThat(archive().hasFailedLately()).isFalse();
  }

  @Test
  public void aJavaThatFailsIsLeftAloneForADay() throws IOException {
    Files.writeString(jar.toPath(), "no jar");

    assertThatIOException().isThrownBy(() -> ArchiveMaker.makeUnderLock(archive(), child -> false));

    assertThat(archive().hasFailedLately()).isTrue();
    assertThat(archive().failureLog()).content().contains("ClassSet");
    assertThat(
            archive()
                .failureLog()
                .toFile()
                .setLastModified(System.currentTimeMillis() - TimeUnit.HOURS.toMillis(25)))
        .isTrue();
    assertThat(archive().hasFailedLately()).isFalse();
  }

  @Test
  public void theChildYieldsBeforeEitherOfYarnsLimits() {
    MemoryLimit limit = new MemoryLimit(1000);
    long mb = 1 << 20;
    assertThat(limit.isEndangered(700 * mb, 2000 * mb, 600 * mb)).isFalse();
    assertThat(limit.isEndangered(800 * mb, 2000 * mb, 600 * mb)).isTrue();
    assertThat(limit.isEndangered(700 * mb, 2200 * mb, 600 * mb)).isTrue();
    assertThat(limit.isEndangered(700 * mb, 9000 * mb, 600 * mb))
        .as("on a node that does not check")
        .isFalse();
  }

  private ClassArchive archive() {
    return ClassArchive.of(ClassSet.CONTAINER, List.of(jar.getPath()), folder);
  }

  private String loadWith(Path archive, ClassSet classes) throws IOException {
    Path options = scratch.newFile().toPath();
    Files.write(
        options,
        LaunchOptions.argumentFile(
            List.of("-XX:SharedArchiveFile=" + archive, "-cp", jar.getPath())));
    Process java =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-Xlog:class+load",
                "@" + options,
                ClassSet.class.getName(),
                classes.name())
            .redirectErrorStream(true)
            .start();
    return new String(java.getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  public void aJobThatEndsFirstLeavesAMarkAndNoProcess() {
    List<ProcessHandle> children = new ArrayList<>();
    Predicate<ProcessHandle> endingTheJob =
        child -> {
          Thread.currentThread().interrupt();
          return !children.add(child);
        };

    assertThatIOException()
        .isThrownBy(() -> ArchiveMaker.makeUnderLock(archive(), endingTheJob))
        .withMessageContaining("ended first");

    assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    assertThat(ClassArchive.isRecent(archive().lateMark())).isTrue();
    assertThat(archive().hasFailedLately()).isFalse();
  }
}
