package io.weft.it;

import com.google.common.io.MoreFiles;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileUtil;

/**
 * Makes the JVMs in a mini cluster's containers cheap to start, which is most of what a test's job
 * costs. They get the quick compiler alone, and an archive of the classes that one first job has
 * loaded.
 */
public final class QuickStart {
  /** A job with {@code --env} and this as a name runs its tasks as a real cluster would. */
  public static final String VARIABLE = "JDK_JAVA_OPTIONS";

  private static final Path FOLDER = Build.clusterFolder("quick-start");
  private static final Path OPTIONS = FOLDER.resolve("options");
  private static final Path ARCHIVE = FOLDER.resolve("classes.jsa");
  private static final String COMPILER =
      "-XX:TieredStopAtLevel=1 -XX:Tier3InvocationThreshold=1000 -XX:Tier3CompileThreshold=10000";

  private QuickStart() {}

  /** For {@code weft cluster}. Until the archive has been made it changes only the compiler. */
  public static String option() throws IOException {
    if (!isMade()) {
      FileUtil.fullyDelete(FOLDER.toFile(), true);
      Files.createDirectories(FOLDER);
      Files.writeString(OPTIONS, COMPILER);
    }
    return "-Dyarn.nodemanager.admin-env." + VARIABLE + "=@" + OPTIONS;
  }

  /** The cluster must have been started with {@link #option}. */
  static void maybeMakeOn(Cluster cluster) throws IOException {
    if (isMade()) {
      return;
    }
    Files.writeString(
        OPTIONS, COMPILER + " -XX:DumpLoadedClassList=" + FOLDER.resolve("loaded-%p"));
    org.apache.hadoop.fs.Path rows = new org.apache.hadoop.fs.Path("quick-start/rows");
    new Clicks().write(cluster.hdfs(), rows, 100);
    cluster
        .start(
            Submission.of(rows, "quick-start/out")
                .with("--validation", rows)
                .with("--workers 1 --epochs 1"))
        .finish()
        .expect(0);
    dump(cluster.confFolder().resolveSibling("weft-cluster/jars"));
    Files.writeString(OPTIONS, COMPILER + " -XX:SharedArchiveFile=" + ARCHIVE);
  }

  private static boolean isMade() {
    return ARCHIVE.toFile().lastModified() > Build.WEFT_JAR.toFile().lastModified();
  }

  /** With the class path of a container, as the archive must be. */
  private static void dump(Path hadoopJars) throws IOException {
    Path jar =
        Files.copy(
            Build.WEFT_JAR,
            Files.createDirectories(FOLDER.resolve("__weft__")).resolve("weft.jar"));
    // Each node's copy has a time of its own. The JVM does not compare a time of zero.
    Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
    List<String> classPath = new ArrayList<>(List.of(FOLDER.relativize(jar).toString()));
    for (Path link : MoreFiles.listFiles(hadoopJars)) {
      classPath.add(link.toRealPath().toString());
    }
    Set<String> classes = new LinkedHashSet<>();
    for (Path file : MoreFiles.listFiles(FOLDER)) {
      if (file.getFileName().toString().startsWith("loaded-")) {
        Files.readAllLines(file).forEach(line -> classes.add(line.replaceFirst(" id: .*", "")));
      }
    }
    try (Child java =
        new Child(
            FOLDER,
            Map.of(),
            List.of(
                Build.JAVA,
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + Files.write(FOLDER.resolve("classes"), classes),
                "-XX:SharedArchiveFile=" + ARCHIVE,
                "-cp",
                String.join(":", classPath)))) {
      java.result().expect(0);
    }
  }
}
