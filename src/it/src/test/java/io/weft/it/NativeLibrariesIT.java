package io.weft.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.Test;

/** Every Linux library in the built jars asks for no more than RHEL 7 has. No cluster. */
public class NativeLibrariesIT {
  /** The newest symbol versions of RHEL 7's glibc, libstdc++, libgcc and libgomp. */
  private static final Map<String, String> NEWEST =
      Map.of(
          "GLIBC", "2.17",
          "GLIBCXX", "3.4.19",
          "CXXABI", "1.3.7",
          "GCC", "4.8.0",
          "GOMP", "4.5",
          "OMP", "4.5");

  /** A version's name, as it stands in a library's table of strings. */
  private static final Pattern SYMBOL_VERSION =
      Pattern.compile("\0(" + String.join("|", NEWEST.keySet()) + ")_([\\d.]+|ABI_\\w+)(?=\0)");

  @Test
  public void onlyJCudaAsksForMoreAndThatOfLibstdcxxAlone() throws IOException {
    Map<String, List<String>> excess = new TreeMap<>();
    for (String jar :
        List.of("lib/weft-runtime.jar", "lib/weft-blas.jar", "lib/weft-xgboost.jar")) {
      addLibrariesOf(Build.WEFT_JAR.resolveSibling(jar), excess);
    }
    assertThat(excess.keySet())
        .extracting(name -> Path.of(name).getFileName().toString())
        .contains(
            "libopenblas.so.0",
            "libjniopenblas_nolapack.so",
            "libjnijavacpp.so",
            "libxgboost4j.so");

    excess.values().removeIf(List::isEmpty);
    assertThat(excess)
        .containsExactly(
            Map.entry(
                "io/weft/gpu/native/libJCudaDriver-12.6.0-linux-x86_64.so",
                List.of("CXXABI_1.3.8", "CXXABI_1.3.9")));
  }

  private static void addLibrariesOf(Path file, Map<String, List<String>> excess)
      throws IOException {
    try (JarFile jar = new JarFile(file.toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        try (InputStream in = jar.getInputStream(entry)) {
          if (new String(in.readNBytes(4), ISO_8859_1).equals("\177ELF")) {
            excess.put(entry.getName(), tooNewIn(new String(in.readAllBytes(), ISO_8859_1)));
          }
        }
      }
    }
  }

  private static List<String> tooNewIn(String library) {
    List<String> tooNew = new ArrayList<>();
    for (Matcher found = SYMBOL_VERSION.matcher(library); found.find(); ) {
      String family = found.group(1);
      String version = found.group(2);
      if (version.startsWith("ABI_")
          || Version.parse(version).compareTo(Version.parse(NEWEST.get(family))) > 0) {
        tooNew.add(family + "_" + version);
      }
    }
    return tooNew.stream().distinct().sorted().toList();
  }
}
