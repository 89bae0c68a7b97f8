package io.weft.client.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.Retention;
import io.weft.client.ClientFixture;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;

public class CommandLineTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void eachSourceOverridesTheOneBefore() throws IOException {
    client.write(
        "cp/weft-site.xml",
        xml("weft.name", "weft.queue", "weft.node-label", "weft.java-home", "weft.checkpoint-dir")
            .replace("VALUE", "site"));
    Stream.of("weft.queue", "weft.node-label", "weft.java-home", "weft.checkpoint-dir")
        .forEach(key -> client.conf.set(key, "hadoop"));
    String file =
        client.write(
            "job.xml",
            xml("weft.node-label", "weft.java-home", "weft.checkpoint-dir", "a.b")
                .replace("VALUE", "file"));
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {client.file("cp").toURI().toURL()})) {
      client.conf.setClassLoader(loader);
      ClientConfig config =
          client.config(
              "--checkpoint-dir",
              "flag",
              "-D",
              "weft.checkpoint-dir=D",
              "-Dweft.java-home=D",
              "--conf",
              file);
      assertThat(
              Stream.of(
                      Options.NAME,
                      Options.QUEUE,
                      Options.NODE_LABEL,
                      Options.JAVA_HOME,
                      Options.CHECKPOINT_DIR)
                  .map(config.settings()::get))
          .containsExactly("site", "hadoop", "file", "D", "flag");
      assertThat(config.jobConf().get("a.b")).isEqualTo("file");
      assertThat(client.conf.get("a.b")).isNull();
    }
  }

  @Test
  public void valuesArriveAsTyped() {
    Settings settings =
        client
            .config(
                "--name",
                "\"${user.name}\"",
                "--seed",
                "-1",
                "--env",
                "A=-Dx=\"y\" ",
                "--env=B=",
                "-D",
                "weft.env.C=${user.name}=1",
                "-Dweft.env.D=a=b",
                "-Dweft.env.E=",
                "--tags",
                "a",
                "--tags",
                "b,c")
            .settings();
    assertThat(settings.get(Options.NAME)).isEqualTo("\"${user.name}\"");
    assertThat(settings.get(Options.SEED)).isEqualTo(-1);
    assertThat(settings.pairs(Options.ENV))
        .isEqualTo(Map.of("A", "-Dx=\"y\" ", "B", "", "C", "${user.name}=1", "D", "a=b", "E", ""));
    assertThat(settings.get(Options.TAGS)).containsExactly("a", "b", "c");
  }

  @Test
  public void mistakesAreExplained() throws IOException {
    refused("Did you mean submit?", "sumbit");
    refused("Did you mean --workers?", "submit", "--wrokers", "2");
    refused("Did you mean --learning-rate?", "submit", "--learn=2");
    refused("Did you mean weft.epochs?", "submit", "-Dweft.epoch=2");
    refused("--epochs is given twice", "submit", "--epochs", "1", "--epochs", "2");
    refused("--epochs needs a value", "submit", "--epochs", "--detach");
    refused("--detach takes no value", "submit", "--detach=yes");
    refused("NAME=VALUE", "submit", "--env", "A");
    refused("key=value", "submit", "-Dkey");
    refused("key=value", "submit", "-D", "key");
    refused("put the glob in quotes", "submit", "--input", "a", "b", "c");
    refused("--model and --input and --output are required", "submit");
    refused("Hadoop XML", "submit", "--conf", client.write("bad.xml", "<configuration><a"));
    refused("bin/weft", "submit", "--local");
    refused("bin/weft", "demo");
    refused("Usage: weft status APP", "status");
    refused("not an application id", "wait", "job_1");
  }

  @Test
  public void helpGoesToStandardOutput() {
    assertThat(client.run("--help")).isZero();
    assertThat(client.out()).contains("scale APP --workers N", "demo", "--local");
    assertThat(client.run("submit", "--help")).isZero();
    String ofSubmit = client.out();
    assertThat(client.run("predict", "--help")).isZero();
    assertThat(client.out()).doesNotContain("--epochs");
    String ofPredict = client.out();
    assertThat(client.run("evaluate", "--help")).isZero();
    assertThat(ofSubmit + ofPredict + client.out())
        .contains(Options.ALL.stream().map(Option::flag).toList());
    assertThat(client.err()).isEmpty();
  }

  @Test
  public void verifyFailsOnDamageAndOnNothing() throws IOException {
    String dir = client.path("checkpoints");
    assertThat(client.run("checkpoints", "verify", dir)).isEqualTo(1);
    CheckpointStore store = new CheckpointStore(client.conf);
    Checkpoint checkpoint;
    try (FencedFolder folder =
        FencedFolder.takeOver(client.conf, new Path(dir), "appattempt_1_0001_1")) {
      CheckpointWriter writer = new CheckpointWriter(folder, store, Map.of(), Retention.NONE);
      Path pending = writer.begin("1");
      checkpoint =
          writer.commit(
              pending,
              70,
              "{}",
              List.of(store.write(pending, "part", out -> out.write('a'))),
              null);
    }
    assertThat(client.run("checkpoints", "verify", dir)).isZero();
    client.write("checkpoints/" + checkpoint.path().getName() + "/part", "b");
    assertThat(client.run("checkpoints", "list", dir)).isZero();
    assertThat(client.out()).contains("\n70 ");
    assertThat(client.run("checkpoints", "verify", dir)).isEqualTo(1);
    assertThat(client.out()).contains("DAMAGED");
  }

  @Test
  public void aDamagedBaseSpoilsItsIncrementsAndTheOutputFolderFindsThem() throws IOException {
    CheckpointStore store = new CheckpointStore(client.conf);
    Path base = null;
    try (FencedFolder folder =
        FencedFolder.takeOver(
            client.conf, new Path(client.path("out.checkpoints")), "appattempt_1_0001_1")) {
      CheckpointWriter writer = new CheckpointWriter(folder, store, Map.of(), Retention.NONE);
      for (int step = 1; step <= 3; step++) {
        Path pending = writer.begin("try-" + step);
        base =
            writer
                .commit(
                    pending,
                    step,
                    "{}",
                    List.of(store.write(pending, "part", out -> out.write('a'))),
                    base)
                .path();
      }
    }
    client.write("out.checkpoints/checkpoint-0000000002/part", "b");

    assertThat(client.run("checkpoints", "verify", client.path("out"))).isEqualTo(1);
    assertThat(client.out().lines().skip(1).map(line -> line.contains("DAMAGED")))
        .containsExactly(true, true, false);
  }

  private void refused(String message, String... args) {
    assertThat(client.run(args)).isEqualTo(2);
    assertThat(client.err()).contains(message).doesNotContain("\tat ");
    assertThat(client.out()).isEmpty();
  }

  private static String xml(String... keys) {
    return Stream.of(keys)
        .map(key -> "<property><name>" + key + "</name><value>VALUE</value></property>")
        .collect(Collectors.joining("", "<configuration>", "</configuration>"));
  }
}
