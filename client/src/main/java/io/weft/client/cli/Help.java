package io.weft.client.cli;

import com.google.common.base.Strings;
import io.weft.core.settings.Option;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.text.WordUtils;

/** The help texts, made from the tables of commands and of settings. */
public final class Help {
  private static final int WIDTH = 100;
  private static final int COLUMN = 32;

  private Help() {}

  public static String overview() {
    StringBuilder text = new StringBuilder("Weft trains models on Hadoop YARN.\n\n");
    text.append("Usage: weft COMMAND ...\n\n");
    for (Command command : Command.values()) {
      text.append(row(command.usage(), command.purpose()));
    }
    return text.append("\nOn a local cluster, with bin/weft only:\n")
        .append(row("demo", "Train on made-up data, killing a worker and a server on the way"))
        .append(row("submit --local [options]", "Run a job on a cluster that lives for that job"))
        .append(row("cluster --dir DIR", "Run a cluster until SIGTERM"))
        .append(
            """

            APP is an application id. HADOOP_CONF_DIR names the cluster.
            Exit codes: 0 succeeded, 1 failed, 2 refused, 3 stopped or killed, 4 contact lost.
            See also weft submit --help and weft --version.\
            """)
        .toString();
  }

  public static String of(Command command) {
    StringBuilder text =
        new StringBuilder("Usage: weft %s\n\n%s.\n".formatted(command.usage(), command.purpose()));
    if (command == Command.SUBMIT) {
      text.append("\n  weft submit --model logistic --input data/train --output models/first\n");
      text.append(
          "  weft submit --framework pytorch --files train.py --output models/own -- python"
              + " train.py\n");
    } else if (command == Command.PREDICT) {
      text.append(
          "\n  weft predict --model-dir models/first --input data/today --output scores/today\n");
    } else if (command == Command.EVALUATE) {
      text.append(
          "\n"
              + "  weft evaluate --model-dir models/new --against models/old --input data/held"
              + " --output verdicts/new\n");
    }
    for (Option.Group group : Option.Group.values()) {
      List<Option<?>> options = inGroup(command.settings(), group);
      if (!options.isEmpty()) {
        text.append('\n').append(group.title()).append(":\n");
      }
      for (Option<?> option : options) {
        String fallback = fallback(option).map(value -> " Default: " + value + ".").orElse("");
        text.append(row(syntax(option), option.help() + fallback));
      }
    }
    text.append("\nGeneral:\n")
        .append(
            row("-D KEY=VALUE", "A Hadoop setting, or an option as weft.NAME. May be repeated."))
        .append(row("--conf FILE", "A Hadoop XML file of such keys."));
    if (command.startsAJob()) {
      text.append(row("--local", "With bin/weft: run on a local cluster. Paths are then local."));
    }
    return text.toString().stripTrailing();
  }

  static List<Option<?>> inGroup(List<Option<?>> options, Option.Group group) {
    return options.stream().filter(option -> option.group() == group).toList();
  }

  static String syntax(Option<?> option) {
    return (option.flag() + " " + option.argument()).strip();
  }

  static Optional<String> fallback(Option<?> option) {
    return Optional.ofNullable(option.fallback())
        .filter(value -> !value.isBlank() && !option.isSwitch());
  }

  // Commons Text, which replaces the deprecated WordUtils, is not in Hadoop 3.1.
  @SuppressWarnings("deprecation")
  private static String row(String term, String meaning) {
    String indent = "\n" + " ".repeat(COLUMN);
    String head = "  " + term;
    return (head.length() < COLUMN ? Strings.padEnd(head, COLUMN, ' ') : head + indent)
        + WordUtils.wrap(meaning, WIDTH - COLUMN, indent, false)
        + "\n";
  }
}
