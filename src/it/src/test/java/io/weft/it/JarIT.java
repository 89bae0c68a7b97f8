package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.Test;

/** Nothing in Weft's jars can clash with the cluster's own. No cluster. */
public class JarIT {
  @Test
  public void weftJarHasOnlyItsOwnPackagesAndJCudas() throws IOException {
    assertThat(classesIn(Build.WEFT_JAR))
        .anyMatch(name -> name.startsWith("io/weft/shaded/io/netty/"))
        .allMatch(name -> name.startsWith("io/weft/") || name.startsWith("jcuda/"))
        .noneMatch(name -> name.contains("org/apache/hadoop/"));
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
