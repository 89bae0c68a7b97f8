package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The names of a job's files. */
public final class JobFiles {
  /** The subfolder of a container's working folder that holds Weft's own files. */
  public static final String FOLDER = "__weft__";

  // In the staging folder, and under FOLDER in containers.
  public static final String JAR = "weft.jar";
  public static final String SPEC = "job.json";
  public static final String HADOOP_SETTINGS = "hadoop.xml";
  public static final String INPUT_PLAN = "input.plan";
  public static final String SHARES = "shares.json";
  public static final String VALIDATION_PLAN = "validation.plan";

  /** Under FOLDER in containers: the saved model that the job starts from, or scores with. */
  public static final String SAVED_MODEL = "model";

  /** In the staging folder: Hadoop credentials with the job's secret, for the owner's commands. */
  public static final String SECRET = "secret";

  /** In the staging folder: a {@link MasterAddress}, by which agents find the newest master. */
  public static final String MASTER = "master.json";

  // In the output folder.
  public static final String MODEL = "model";
  public static final String PREDICTIONS = "predictions";
  public static final String SUMMARY = "summary.json";
  public static final String EVENTS = "events.jsonl";
  public static final String REPORT = "report.html";
  public static final String LAST_STATUS = "_status.json";
  public static final String LAST_LOGS = "_logs.json";
  public static final String SUCCESS = "_SUCCESS";

  /** All that a job leaves in the output folder, in the order in which it is safe to remove. */
  public static final List<String> RESULTS =
      List.of(SUCCESS, SUMMARY, LAST_STATUS, LAST_LOGS, EVENTS, REPORT, MODEL, PREDICTIONS);

  private static final String CLOSE_RETRY = "dfs.client.block.write.locateFollowingBlock.";
  private static final String OUTPUT_LINE = "Output: ";

  private JobFiles() {}

  /** Where one of Weft's files lies in a container's working folder. */
  public static String localized(String name) {
    return FOLDER + "/" + name;
  }

  /** The client's Hadoop configuration, as shipped to this container. */
  public static Configuration hadoopSettingsOfThisContainer() {
    Configuration conf = new Configuration();
    conf.addResource(new Path(localized(HADOOP_SETTINGS)));
    // Closing a file often comes just too soon for the NameNode, and by default then sleeps 400 ms.
    conf.setInt(CLOSE_RETRY + "initial.delay.ms", 25);
    conf.setInt(CLOSE_RETRY + "retries", 5 + conf.getInt(CLOSE_RETRY + "retries", 5));
    return conf;
  }

  /** Reads a small JSON file; empty if it is not there. */
  public static <T> Optional<T> read(Configuration conf, Path file, Class<T> type)
      throws IOException {
    try (InputStream in = file.getFileSystem(conf).open(file)) {
      return Optional.of(Json.read(new String(in.readAllBytes(), UTF_8), type));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  /** Diagnostics for YARN. They end in the output folder, which is how an ended job is found. */
  public static String diagnostics(String message, String output) {
    return message + "\n" + OUTPUT_LINE + output;
  }

  /** The output folder that {@link #diagnostics} named. */
  public static Optional<String> outputIn(String diagnostics) {
    return diagnostics
        .lines()
        .filter(line -> line.startsWith(OUTPUT_LINE))
        .reduce((first, last) -> last)
        .map(line -> line.substring(OUTPUT_LINE.length()));
  }
}
