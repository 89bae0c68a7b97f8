package io.weft.core.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class ClassPathTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void jarsKeepTheirOrderAndComeOnceBeforeTheFolders() throws IOException {
    String conf = folder.newFolder("conf").getPath();
    folder.newFile("conf/core-site.xml");
    String b = folder.newFile("b.jar").getCanonicalPath();
    String a = folder.newFile("a.jar").getCanonicalPath();
    Path link = Files.createSymbolicLink(Path.of(conf + ".jar"), Path.of(b));

    assertThat(ClassPath.of(String.join(":", conf, link.toString(), "/absent/*", a, b)))
        .contains(new ClassPath(List.of(b, a), List.of(conf, "/absent/*")));
  }

  @Test
  public void aFolderOfClassesIsNeverMovedBehindAJar() throws IOException {
    folder.newFolder("patch", "org");
    folder.newFile("patch/org/Fix.class");
    String patch = folder.getRoot() + "/patch";
    String jar = folder.newFile("a.jar").getPath();

    assertThat(ClassPath.of(patch + ":" + jar)).isEmpty();
    assertThat(ClassPath.of(jar + ":" + patch)).isPresent();
  }

  @Test
  public void aSiteFileInAFolderWinsOverOneInAJar() throws IOException {
    URL inJar = getClass().getClassLoader().getResource("org/slf4j/Logger.class");
    File own = new File(folder.newFolder("org", "slf4j"), "Logger.class");
    ClassLoader loader =
        new FoldersFirst("/absent:" + folder.getRoot(), getClass().getClassLoader());
    assertThat(loader.getResource("org/slf4j/Logger.class")).isEqualTo(inJar);

    assertThat(own.createNewFile()).isTrue();
    assertThat(loader.getResource("org/slf4j/Logger.class")).isEqualTo(own.toURI().toURL());
  }
}
