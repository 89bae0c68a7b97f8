package io.weft.local;

import com.google.common.primitives.Ints;
import io.weft.core.settings.BadSettingException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;

/**
 * The command line of {@code cluster}.
 *
 * @param overrides Hadoop's settings, from {@code -D}
 */
record ClusterOptions(Path dir, ClusterShape shape, Map<String, String> overrides) {
  static final String USAGE =
      "Usage: weft cluster --dir DIR [--nodes 3] [--gpus-per-node N] [-D key=value]...";

  private static final int MAX_NODES = 64;
  private static final int MAX_GPUS = 1024;

  static ClusterOptions parse(List<String> arguments) {
    CommandLine line = split(arguments);
    if (!line.getArgList().isEmpty()) {
      throw refusal("\"%s\" is not an option of cluster.".formatted(line.getArgList().get(0)));
    }
    String dir = line.getOptionValue("dir", "");
    if (dir.isEmpty()) {
      throw refusal("--dir is required: the folder for the cluster's files.");
    }
    ClusterShape shape =
        ClusterShape.standard(
            number(line, "nodes", "3", 1, MAX_NODES),
            number(line, "gpus-per-node", "0", 0, MAX_GPUS));
    return new ClusterOptions(Path.of(dir), shape, overrides(line));
  }

  private static CommandLine split(List<String> arguments) {
    Options options = new Options().addOption(Option.builder("D").hasArg().build());
    for (String name : List.of("dir", "nodes", "gpus-per-node")) {
      options.addOption(Option.builder().longOpt(name).hasArg().build());
    }
    try {
      return DefaultParser.builder()
          .setAllowPartialMatching(false)
          .build()
          .parse(
              options, arguments.stream().flatMap(ClusterOptions::detach).toArray(String[]::new));
    } catch (ParseException e) {
      throw refusal(e.getMessage() + ".");
    }
  }

  /** Makes {@code -Dkey=value} two words. */
  private static Stream<String> detach(String word) {
    return word.startsWith("-D") && word.length() > 2
        ? Stream.of("-D", word.substring(2))
        : Stream.of(word);
  }

  private static int number(CommandLine line, String name, String fallback, int min, int max) {
    String text = line.getOptionValue(name, fallback);
    Integer value = Ints.tryParse(text);
    if (value == null || value < min || value > max) {
      throw refusal(
          "--%s is \"%s\". It must be a whole number from %s to %s."
              .formatted(name, text, min, max));
    }
    return value;
  }

  private static Map<String, String> overrides(CommandLine line) {
    Map<String, String> overrides = new TreeMap<>();
    for (String pair : line.hasOption("D") ? line.getOptionValues("D") : new String[0]) {
      int equals = pair.indexOf('=');
      if (equals < 1) {
        throw refusal("-D is \"%s\". It must be key=value.".formatted(pair));
      }
      overrides.put(pair.substring(0, equals), pair.substring(equals + 1));
    }
    return overrides;
  }

  private static BadSettingException refusal(String problem) {
    return new BadSettingException(problem + "\n" + USAGE);
  }
}
