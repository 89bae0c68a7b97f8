package io.weft.desugar;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

public class DesugarTest {
  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private Path root;
  private Path samples;

  @Before
  public void rewriteTheSamples() throws Exception {
    root = scratch.getRoot().toPath();
    samples = Files.createDirectories(root.resolve("io/weft/desugar"));
    Path compiled = Path.of(Samples.class.getResource("Samples.class").toURI()).getParent();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(compiled, "Samples*")) {
      for (Path file : files) {
        Files.copy(file, samples.resolve(file.getFileName()));
      }
    }
    Desugar.rewrite(root);
  }

  @Test
  public void theClassesDoWhatTheJvmWouldHaveMadeThemDo() throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {root.toUri().toURL()}, null)) {
      Supplier<?> rewritten =
          (Supplier<?>) loader.loadClass(Samples.class.getName()).getConstructor().newInstance();
      assertThat(rewritten.get()).isEqualTo(new Samples().get());
    }
  }

  @Test
  public void onlyTheSerializableLambdaAndTheCyclicOneAreLeftToTheJvm() throws IOException {
    List<String> bootstraps = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(samples)) {
      for (Path file : files) {
        ClassNode type = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(type, 0);
        for (MethodNode method : type.methods) {
          for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof InvokeDynamicInsnNode site) {
              bootstraps.add(site.bsm.getName() + " " + site.name);
            }
          }
        }
      }
    }
    assertThat(bootstraps)
        .containsOnly("altMetafactory get", "metafactory run")
        .containsOnlyOnce("metafactory run");
  }
}
