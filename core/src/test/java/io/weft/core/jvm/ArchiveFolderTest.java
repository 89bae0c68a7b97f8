package io.weft.core.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.Assume.assumeTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class ArchiveFolderTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void aContainersIsPrivateAndInYarnsFirstFolderForTheUser() throws IOException {
    Path first = scratch.newFolder().toPath().toRealPath();
    ArchiveFolder folder =
        ArchiveFolder.ofContainer(Map.of("LOCAL_USER_DIRS", first + "/,/other/")).orElseThrow();

    assertThat(folder.path()).isEqualTo(first.resolve("weft-classes"));
    assertThat(Files.getPosixFilePermissions(folder.path()))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    assertThat(ArchiveFolder.ofContainer(Map.of())).isEmpty();
    assertThat(ArchiveFolder.ofContainer(Map.of("LOCAL_USER_DIRS", first + "/absent"))).isEmpty();
  }

  @Test
  public void oneThatOthersCanWriteIsNotUsed() throws IOException {
    Path path = scratch.newFolder().toPath();
    for (String mode : List.of("rwxrwx---", "rwx---rwx")) {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
      assertThat(ArchiveFolder.open(path)).isEmpty();
      assertThat(ArchiveFolder.ofUser(Map.of("XDG_CACHE_HOME", path.toString()))).isEmpty();
    }
    Files.setAttribute(path, "unix:mode", 01777);
    assertThat(ArchiveFolder.ofUser(Map.of("XDG_CACHE_HOME", path.toString()))).isPresent();
  }

  @Test
  public void anotherAccountsIsNotUsedNorWrittenIn() throws IOException {
    assumeTrue("Only root can give a folder away.", System.getProperty("user.name").equals("root"));
    Path home = Files.setAttribute(scratch.newFolder().toPath(), "unix:uid", 12345);

    assertThat(ArchiveFolder.open(home)).isEmpty();
    assertThat(ArchiveFolder.ofUser(Map.of("HOME", home.toString()))).isEmpty();
    assertThat(home).isEmptyDirectory();
  }

  @Test
  public void trimmingKeepsWhatWasUsedLastAndWhatIsNotWefts() throws IOException {
    ArchiveFolder folder = new ArchiveFolder(scratch.newFolder().toPath());
    for (String name :
        List.of("notes.txt", "client-1-a.jsa", "container-2-a.jsa", "container-3-a.jsa")) {
      try (RandomAccessFile sparse =
          new RandomAccessFile(folder.path().resolve(name).toFile(), "rw")) {
        sparse.setLength(150 << 20);
      }
      // Longer than a tick of the clock that files' times come from.
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    ClassArchive.stamp(folder.path().resolve("client-1-a.jsa").toFile(), 1);

    folder.trim();

    assertThat(folder.files())
        .map(File::getName)
        .containsExactlyInAnyOrder("notes.txt", "client-1-a.jsa", "container-3-a.jsa");
  }

  @Test
  public void aDamagedCopyOfTheRuntimeIsMadeAgainWithTheSameTime() throws IOException {
    File weftJar = scratch.newFile();
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(weftJar.toPath()))) {
      zip.putNextEntry(new ZipEntry("lib/weft-runtime.jar"));
      zip.write("runtime".getBytes(UTF_8));
    }
    ArchiveFolder folder = new ArchiveFolder(scratch.newFolder().toPath());
    Path copy = folder.copyOfRuntime(weftJar);
    long time = copy.toFile().lastModified();

    Files.writeString(copy, "rumtime");

    assertThat(folder.copyOfRuntime(weftJar)).isEqualTo(copy).hasContent("runtime");
    assertThat(copy.toFile().lastModified()).isEqualTo(time);
    assertThat(folder.files()).hasSize(1);
  }
}
