package io.weft.client.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.status.Summary;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Weft as the main class of an Oozie {@code java} action. The launcher names its files in system
 * properties, takes a return from {@code main} for success, and shows an exception's message as the
 * action's error. For one thread.
 */
public final class OozieAction implements Terminal.Listener {
  /**
   * The key, in the action's configuration, of a YARN tag. When the action is killed, Oozie also
   * kills the applications that have that tag.
   */
  public static final String CHILD_TAG = "oozie.child.mapreduce.job.tags";

  private static final String CONFIGURATION = "oozie.action.conf.xml";
  private static final String OUTPUT = "oozie.action.output.properties";
  private static final String CHILD_IDS = "oozie.action.externalChildIDs";

  /** The launcher fails an action whose output is larger, by default. */
  private static final int MOST_OUTPUT_BYTES = 2048;

  /** The action's output, the most important first. What does not fit Oozie's limit is left out. */
  private final Map<String, String> output = new LinkedHashMap<>();

  private String cause = "";

  public static boolean isLaunched() {
    return System.getProperty(CONFIGURATION) != null;
  }

  /** Lays the action's {@code <configuration>} over the cluster's. */
  public void configure(Configuration conf) {
    conf.addResource(new Path(new File(System.getProperty(CONFIGURATION)).toURI()));
  }

  @Override
  public void onApplication(String id, String trackingUrl) {
    output.put("application", id);
    output.put("trackingUrl", trackingUrl);
    write(CHILD_IDS, id);
  }

  @Override
  public void onEnded(Summary summary, Optional<Path> folder) {
    cause = "%s %s: %s".formatted(summary.application(), summary.state(), summary.diagnostics());
    output.put("application", summary.application());
    output.put("state", summary.state().name());
    Optional.ofNullable(summary.better()).ifPresent(better -> output.put("better", better));
    if (summary.validation() != null) {
      Summary.numbersIn(summary.validation())
          .forEach((name, value) -> output.put(name, value.toString()));
    }
    Optional.ofNullable(summary.modelSha256()).ifPresent(sha -> output.put("modelSha256", sha));
    output.put("badRows", Long.toString(summary.badRows()));
    output.put("recoveries", Integer.toString(summary.recoveries().size()));
    folder.ifPresent(known -> output.put("output", known.toString()));
    if (summary.against() != null) {
      Summary.numbersIn(summary.against().validation())
          .forEach((name, value) -> output.put("against." + name, value.toString()));
    }
  }

  @Override
  public void onError(String message) {
    cause = message;
  }

  /**
   * Writes the action's output if the command has succeeded, and otherwise throws, which fails the
   * action.
   */
  public void finish(int exitCode) {
    if (exitCode != 0) {
      throw new IllegalStateException(
          "Weft ended with exit code %s. %s".formatted(exitCode, cause));
    }
    Properties kept = new Properties();
    output.forEach(
        (name, value) -> {
          kept.setProperty(name, value);
          if (textOf(kept).length() > MOST_OUTPUT_BYTES) {
            kept.remove(name);
          }
        });
    write(OUTPUT, textOf(kept));
  }

  /**
   * The properties as the text of a file. That is always ASCII, so its length is its size in bytes.
   */
  private static String textOf(Properties properties) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      properties.store(bytes, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toString(UTF_8);
  }

  private static void write(String property, String text) {
    String file = System.getProperty(property);
    try {
      if (file != null) {
        Files.writeString(new File(file).toPath(), text);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
