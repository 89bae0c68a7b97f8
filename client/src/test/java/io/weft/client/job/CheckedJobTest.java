package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientFixture;
import io.weft.core.job.ShippedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.Rule;
import org.junit.Test;

public class CheckedJobTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void checkingLeavesNothingBehind() {
    assertThat(client.check()).isZero();
    assertThat(client.getRoot().list()).containsExactlyInAnyOrder("data", "weft.jar");
  }

  @Test
  public void refusesOptionsThatDisagree() {
    refused("no meaning in async mode", "--quorum", "0.9", "--mode", "async");
    assertThat(client.check("--quorum", "0.9")).isZero();
    refused("goes up to 5, but --lanes is 4", "--workers", "2:5", "--lanes", "4");
    refused("not a variable's name", "--env", "A B=1");
    refused("neither a built-in model", "--model", "logistik");
    refused("no parameter depth", "--param", "depth=3");
  }

  @Test
  public void refusesInputThatCannotBeRead() throws IOException {
    refused("--validation: The input", "--validation", client.path("absent"));
    refused("no rows", "--input", client.write("empty", ""));
    refused("--input nope://x cannot be used", "--input", "nope://x");
    client.write("data/more/rows.CSV", "1 1:1\n");
    refused("mixes formats");
    assertThat(client.check("--format", "libsvm")).isZero();
  }

  @Test
  public void refusesFoldersInTheWay() {
    refused("is inside --input", "--output", client.path("data/out"));
    refused("is inside --input", "--input", client.path("d*"), "--output", client.path("done/1"));
    refused("are both", "--checkpoint-dir", "file://" + client.path("out/"));
    refused("would be replaced", "--checkpoint-dir", client.path("out/model/c"));
    refused("is a file", "--output", client.path("weft.jar/out"));
    assertThat(
            client.check(
                "--input", client.path("data/part-*"), "--output", client.path("data/out")))
        .isZero();
  }

  @Test
  public void refusesFilesThatCannotBeShipped() throws IOException {
    String file = client.write("a/x", "1");
    refused("does not exist", "--files", client.path("absent"));
    refused("is a folder", "--archives", client.path("a"));
    refused("both take the name x", "--files", file + "," + client.write("b/x", "2"));
    refused("both take the name x", "--files", file + "," + file + "#x/y");
    refused("no kind that YARN unpacks", "--archives", file);
    for (String alias : List.of("../x", "/x", "tmp", "__weft__/x", "")) {
      refused("--files", "--files", file + "#" + alias);
    }
    assertThat(client.check("--files", file + "#conf/my file.txt")).isZero();
    for (String alias : List.of("$HOME", "`a`", "a\"b", "a b/c", "größe")) {
      assertThat(client.check("--files", file + "#" + alias)).isZero();
      assertThat(new ShippedFile(alias, "", ShippedFile.Packing.FILE, false, 0, 0).localizedName())
          .as("what YARN's launch script gets")
          .matches("__weft__/shipped/\\p{XDigit}+");
    }
  }

  @Test
  public void aJavaHomeIsOnTheNodesOrInAShippedArchive() throws IOException {
    String jdk = client.write("jdk.tar.gz", "");
    refused("is in none of --archives", "--java-home", "jdk/17", "--files", jdk + "#jdk");
    refused("Ship it with --archives " + jdk + "#jdk", "--java-home", jdk);
    for (String home : List.of("/opt/$(id)", "/opt/it's", "/opt/\"17\"", "/opt/{{PWD}}")) {
      refused("--java-home is", "--java-home", home);
    }
    assertThat(client.check("--java-home", "./jdk/17", "--archives", jdk + "#jdk")).isZero();
    assertThat(client.check("--java-home", "/opt/my jdk-17.0.9+9")).isZero();
  }

  @Test
  public void refusesAZipThatHoldsALink() throws IOException {
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(client.file("env.zip"))) {
      ZipArchiveEntry link = new ZipArchiveEntry("bin/python");
      link.setUnixMode(0120777);
      zip.putArchiveEntry(link);
      zip.closeArchiveEntry();
    }
    refused("symbolic link bin/python", "--archives", client.path("env.zip#env"));
  }

  @Test
  public void warnsOfIdleGpus() throws IOException {
    List<String> warnings = new ArrayList<>();
    client.checked(warnings::add, "--worker-gpus", "1");
    assertThat(warnings).singleElement().asString().contains("CPU");
  }

  @Test
  public void warnsOfWorkersThatDivideTheLanesBadly() throws IOException {
    List<String> warnings = new ArrayList<>();
    for (String workers : List.of("1", "3", "8", "16", "17", "2:16")) {
      client.checked(warnings::add, "--workers", workers);
    }
    client.checked(warnings::add, "--workers", "15", "--lanes", "30");
    assertThat(warnings).isEmpty();

    client.checked(warnings::add, "--workers", "15");
    assertThat(warnings)
        .containsExactly(
            "15 workers divide the 16 lanes unevenly, and are busy 53% of the time."
                + " --workers 8 would be as fast, and 16 would be faster.");
  }

  @Test
  public void warnsOfTheOptionsThatAModelsMethodHasNoUseFor() throws IOException {
    assertThat(warningsOf("logistic")).isEmpty();
    assertThat(warningsOf("xgboost")).containsExactly("--model xgboost has no use for --l1.");
    assertThat(warningsOf("kmeans"))
        .containsExactly(
            "--model kmeans has no use for --learning-rate.",
            "--model kmeans has no use for --l1.");
  }

  @Test
  public void aModelsOwnDefaultsYieldToTheUsersOptions() throws IOException {
    assertThat(settings("-Dweft.model=deepfm"))
        .containsEntry("weft.optimizer", "adam")
        .containsKeys("weft.learning-rate", "weft.epochs");
    assertThat(settings("-Dweft.model=deepfm", "--optimizer", "sgd", "--epochs", "2"))
        .containsEntry("weft.epochs", "2")
        .doesNotContainKey("weft.learning-rate");
    assertThat(settings("-Dweft.model=xgboost", "--param", "num_round=30", "--servers", "3"))
        .containsEntry("weft.epochs", "30")
        .containsEntry("weft.servers", "1")
        .doesNotContainKey("weft.param.num_round");
  }

  @Test
  public void refusesWhatTheModelCannotTake() throws IOException {
    refused("no parameter max_dept", "-Dweft.model=xgboost", "--param", "max_dept=3");
    refused("given twice", "-Dweft.model=xgboost", "--param", "num_round=3", "--epochs", "4");
    refused(
        "--ignore city",
        "-Dweft.model=kmeans",
        "--input",
        client.write("t.csv", "age,city\n3,Lyon\n"));
    refused("needs at least 1", "--servers", "0");
    refused("holds no whole model", "--init-model", client.path("data"));
    client.write("newer/model.json", "{\"version\": 3}");
    refused("Use a newer Weft", "--init-model", client.path("newer"));
  }

  private List<String> warningsOf(String model) throws IOException {
    List<String> warnings = new ArrayList<>();
    client.checked(warnings::add, "--model", model, "--l1=1", "--learning-rate=0.5", "--seed=2");
    return warnings;
  }

  private Map<String, String> settings(String... args) throws IOException {
    return client.checked(args).settings().values();
  }

  private void refused(String message, String... args) {
    assertThat(client.check(args)).isEqualTo(2);
    assertThat(client.err()).contains(message);
  }
}
