package io.weft.core.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class JarOrderTest {
  private static final Set<String> WANTED = Set.of("a/Wanted.class");

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void theJarsOfTheClassesLeadWithThoseThatTheyMayNotOvertake() throws IOException {
    String unrelated = jar("", "a/Other.class", "META-INF/LICENSE", "module-info.class");
    String patchOfPatch = jar("", "site.xml");
    String patch = jar("", "a/Patched.class", "site.xml");
    String provider = jar("", "META-INF/services/a.Service");
    String needed =
        jar(
            "absent.jar",
            "a/Wanted.class",
            "a/Patched.class",
            "META-INF/services/a.Service",
            "META-INF/LICENSE",
            "module-info.class");
    String later = jar("", "a/Patched.class");
    List<String> jars = List.of(unrelated, patchOfPatch, patch, provider, needed, later);

    JarOrder order = JarOrder.parse(JarOrder.of(jars, WANTED).toString());

    assertThat(order.leadersOf(jars)).containsExactly(patchOfPatch, patch, provider, needed);
    assertThat(order.applyTo(jars))
        .containsExactly(patchOfPatch, patch, provider, needed, unrelated, later);
  }

  @Test
  public void aFileThatIsNoJarLeavesAllAsItIs() throws IOException {
    List<String> jars =
        List.of(scratch.newFile("libnative.so").getPath(), jar("", "a/Wanted.class"));
    assertThat(JarOrder.of(jars, WANTED).leadersOf(jars)).isEqualTo(jars);
  }

  @Test
  public void aLoaderFindsEveryFileWhereItDidBefore() throws IOException {
    Random random = new Random(1);
    List<String> names =
        IntStream.range(0, 16)
            .mapToObj(
                i -> i == 0 ? "a/Wanted.class" : List.of("a/", "b/", "META-INF/").get(i % 3) + i)
            .toList();
    int reordered = 0;
    for (int round = 0; round < 150; round++) {
      List<String> jars = new ArrayList<>();
      for (int i = 0; i < 7; i++) {
        String named =
            i > 0 && random.nextInt(5) == 0 ? new File(jars.get(random.nextInt(i))).getName() : "";
        jars.add(
            jar(
                named,
                names.stream()
                    .filter(name -> random.nextInt(7) == 0)
                    .map(name -> random.nextInt(4) == 0 ? "META-INF/versions/11/" + name : name)
                    .toArray(String[]::new)));
      }
      Collections.shuffle(jars, random);
      // This one is reached only through a manifest, if at all.
      jars.remove(0);
      List<String> ordered = JarOrder.of(jars, WANTED).applyTo(jars);
      reordered += ordered.equals(jars) ? 0 : 1;
      assertThat(placesOf(names, ordered)).as("round %s", round).isEqualTo(placesOf(names, jars));
    }
    assertThat(reordered).isGreaterThan(30);
  }

  private static List<String> placesOf(List<String> names, List<String> jars) throws IOException {
    URL[] urls = new URL[jars.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(jars.get(i)).toURI().toURL();
    }
    List<String> places = new ArrayList<>();
    try (URLClassLoader loader = new URLClassLoader(urls, null)) {
      for (String name : names) {
        places.add(Collections.list(loader.findResources(name)).toString());
      }
    }
    return places;
  }

  private String jar(String classPath, String... names) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
    manifest.getMainAttributes().put(Attributes.Name.MULTI_RELEASE, "true");
    Path file = scratch.newFile().toPath();
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(file), manifest)) {
      for (String name : names) {
        out.putNextEntry(new ZipEntry(name));
      }
    }
    return file.toString();
  }
}
