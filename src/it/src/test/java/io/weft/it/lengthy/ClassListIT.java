package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Holds the list of the classes that are archived to what a job really loads. After a change that
 * makes this fail, run it with {@code -Dregenerate=true}.
 */
public class ClassListIT {
  private static final Path LIST =
      Build.HOME.resolve("core/src/main/resources/io/weft/core/jvm/classes.txt");

  /** A JVM does not list the lambdas that it finds in an archive, so it must have none. */
  private static final String NOWHERE = "/dev/null";

  private static final String LAMBDA = "@lambda-proxy ";

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void theListHasNearlyAllThatAJobLoadsAndLittleElse() throws IOException {
    Path folder = scratch.getRoot().toPath();
    List<String> logging =
        List.of("-Dyarn.nodemanager.admin-env.JDK_JAVA_OPTIONS=" + logTo(folder, 'n'));
    try (MiniCluster mini =
        MiniCluster.awaitReady(
            folder, MiniCluster.launch(folder, Map.of("WEFT_CLASS_ARCHIVES", NOWHERE), logging))) {
      new Clicks().write(mini.cluster().hdfs(), new org.apache.hadoop.fs.Path("clicks"), 1000);
      Path table =
          Files.writeString(
              folder.resolve("table.csv"),
              "label,age,city\n" + "1,41,Lyon\n0,23.5,Oslo\n".repeat(100));
      Submission clicks = Submission.of("clicks", "out").with("--validation clicks --epochs 1");
      String id = run(folder, 'c', clicks.words()).summary().application();
      run(folder, 'c', List.of("status", id));
      run(
          folder,
          'c',
          Submission.of(table.toUri(), "table")
              .with("--label label --epochs 1")
              .with("--jars", Build.TRAINERS_JAR)
              .words());
      run(folder, 'c', Submission.program("program", "true").with("--workers 1").words());
    }
    new Clicks()
        .write(
            FileSystem.getLocal(new Configuration()),
            new org.apache.hadoop.fs.Path(folder + "/rows"),
            1000);
    run(
        folder,
        'l',
        Submission.of("rows", "local").with("--epochs 1").withSwitch("--local").words());

    Map<String, String> sets = new TreeMap<>();
    for (char set : "cln".toCharArray()) {
      loaded(folder, set).forEach(name -> sets.merge(name, String.valueOf(set), String::concat));
    }
    if (Boolean.getBoolean("regenerate")) {
      Files.write(
          LIST,
          sets.entrySet().stream().map(entry -> entry.getValue() + " " + entry.getKey()).toList());
    }
    for (char set : "cln".toCharArray()) {
      Set<String> loaded = loaded(folder, set);
      Set<String> listed = listed(set);
      assertThat(loaded).hasSizeGreaterThan(3000);
      assertThat(Sets.symmetricDifference(loaded, listed))
          .as("set %s", set)
          .hasSizeLessThan(loaded.size() / 10);
    }
  }

  private static Result run(Path folder, char set, List<String> words) {
    Map<String, String> environment =
        Map.of(
            "WEFT_CLASS_ARCHIVES",
            NOWHERE,
            "HADOOP_CONF_DIR",
            folder.resolve("conf").toString(),
            "JDK_JAVA_OPTIONS",
            logTo(folder, set));
    try (Child weft =
        new Child(
            folder, environment, ImmutableList.builder().add(Build.SCRIPT).addAll(words).build())) {
      return weft.result().expect(0);
    }
  }

  private static String logTo(Path folder, char set) {
    return "-XX:DumpLoadedClassList=%s/loaded-%s-%%p".formatted(folder, set);
  }

  private static Set<String> loaded(Path folder, char set) throws IOException {
    Set<String> names = new TreeSet<>();
    for (Path log : MoreFiles.listFiles(folder)) {
      if (log.getFileName().toString().startsWith("loaded-" + set)) {
        for (String line : Files.readAllLines(log)) {
          if (line.startsWith(LAMBDA)) {
            names.add(line.substring(LAMBDA.length()));
          } else if (line.matches("\\w.*")) {
            names.add(line.replaceFirst(" .*", ""));
          }
        }
      }
    }
    // Java's own archive has these.
    Files.readAllLines(Path.of(System.getProperty("java.home"), "lib/classlist"))
        .forEach(line -> names.remove(line.replace(LAMBDA, "")));
    return names;
  }

  private static Set<String> listed(char set) throws IOException {
    return Files.readAllLines(LIST).stream()
        .map(line -> line.split(" ", 2))
        .filter(words -> words[0].indexOf(set) >= 0)
        .map(words -> words[1])
        .collect(Collectors.toSet());
  }
}
