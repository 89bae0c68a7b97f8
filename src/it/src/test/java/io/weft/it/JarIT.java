package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Result;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** What Weft's jars hold. Nothing in them can clash with the cluster's own. No cluster. */
public class JarIT {
  private static final Path MODEL = Build.FIXTURES.resolve("0.1.0/linear/model");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void theRuntimeJarHasOnlyItsOwnPackagesAndJCudas() throws IOException {
    assertThat(classesIn(Build.RUNTIME_JAR))
        .anyMatch(name -> name.startsWith("io/weft/shaded/io/netty/"))
        .allMatch(name -> name.startsWith("io/weft/") || name.startsWith("jcuda/"))
        .noneMatch(name -> name.contains("org/apache/hadoop/"));
  }

  /** The build writes these classes itself, and no other test reaches them all. */
  @Test
  public void theJvmAcceptsEveryDesugaredClass() throws Exception {
    List<String> own =
        classesIn(Build.RUNTIME_JAR).stream()
            .filter(name -> name.matches("io/weft/(?!shaded).*|.*\\$Lambda\\d+\\.class"))
            .toList();
    assertThat(own).filteredOn(name -> name.contains("$Lambda")).hasSizeGreaterThan(500);
    List<URL> urls = new ArrayList<>();
    for (Path jars :
        List.of(Build.RUNTIME_JAR.getParent(), Build.CLUSTER_JAR.resolveSibling("hadoop"))) {
      for (Path jar : MoreFiles.listFiles(jars)) {
        urls.add(jar.toUri().toURL());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      for (String file : own) {
        Class<?> type = loader.loadClass(file.replace(".class", "").replace('/', '.'));
        // Listing a class's methods has it verified.
        type.getDeclaredMethods();
        if (file.matches(".*\\$Lambda\\d+\\.class")) {
          assertThat(type.getNestHost()).isNotEqualTo(type);
        }
      }
    }
  }

  @Test
  public void yarnJarHasFewFilesToUnpack() throws IOException {
    try (JarFile jar = new JarFile(Build.WEFT_JAR.toFile())) {
      assertThat(jar.size()).isLessThan(60);
    }
  }

  @Test
  public void aScorerLeavesNoFileBehindAndNamesAFolderThatItCannotUse() throws IOException {
    Path source =
        Files.writeString(
            folder.getRoot().toPath().resolve("Service.java"),
            """
            public class Service {
              public static void main(String[] args) throws Exception {
                System.out.print(io.weft.engine.Scorer.load(java.nio.file.Path.of(args[0])).valueNames());
                Runtime.getRuntime().halt(0);
              }
            }
            """);
    File temporary = folder.newFolder();
    assertThat(score(source, temporary, Build.WEFT_JAR.toString()).expect(0).out()).startsWith("[");
    assertThat(temporary).isEmptyDirectory();

    File absent = new File(temporary, "absent");
    assertThat(score(source, absent, Build.WEFT_JAR.toString()).expect(1).err())
        .contains("Cannot unpack", absent.toString(), "java.io.tmpdir");
    score(source, absent, Build.WEFT_JAR + ":" + Build.RUNTIME_JAR).expect(0);
  }

  private Result score(Path source, File temporary, String classPath) {
    try (Child java =
        new Child(
            folder.getRoot().toPath(),
            Map.of(),
            List.of(
                Build.JAVA, "-Djava.io.tmpdir=" + temporary, "-cp", classPath, source, MODEL))) {
      return java.result();
    }
  }

  @Test
  public void theOtherJarsAddOnlyTheirNativeLibrariesClasses() throws IOException {
    assertThat(classesIn(Build.WEFT_JAR.resolveSibling("lib/weft-blas.jar")))
        .isNotEmpty()
        .allMatch(name -> name.startsWith("org/bytedeco/"));
    assertThat(classesIn(Build.WEFT_JAR.resolveSibling("lib/weft-xgboost.jar")))
        .isNotEmpty()
        .allMatch(name -> name.startsWith("ml/dmlc/") || name.startsWith("io/weft/shaded/"));
  }

  private static List<String> classesIn(Path file) throws IOException {
    try (JarFile jar = new JarFile(file.toFile())) {
      return jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")).toList();
    }
  }
}
