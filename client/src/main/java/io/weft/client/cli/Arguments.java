package io.weft.client.cli;

import com.google.common.base.Splitter;
import io.weft.core.HumanReadable;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Option;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;

/**
 * The words after the command, sorted into flags, {@code -D} pairs and operands.
 *
 * @param program the user's own command, which follows {@code --}
 */
public record Arguments(Command command, CommandLine line, Optional<List<String>> program) {
  public static final String JSON = "json";
  public static final String TASK = "task";
  public static final String WORKERS = "workers";

  static final String CONF = "conf";
  private static final String DEFINE = "D";
  private static final String HELP = "help";

  /** Throws {@link BadSettingException} for words that the command does not take. */
  public static Arguments parse(Command command, List<String> all) {
    int dashes = all.indexOf("--");
    if (dashes >= 0 && command != Command.SUBMIT) {
      throw new BadSettingException("Only submit takes a command after --.");
    }
    String[] words = (dashes < 0 ? all : all.subList(0, dashes)).toArray(String[]::new);
    Optional<List<String>> program =
        dashes < 0 ? Optional.empty() : Optional.of(all.subList(dashes + 1, all.size()));
    Options grammar = grammar(command);
    DefaultParser parser =
        DefaultParser.builder()
            .setAllowPartialMatching(false)
            .setStripLeadingAndTrailingQuotes(false)
            .build();
    try {
      Arguments arguments = new Arguments(command, parser.parse(grammar, words), program);
      if (!arguments.wantsHelp()) {
        arguments.checkOperands();
      }
      return arguments;
    } catch (UnrecognizedOptionException e) {
      throw unknown(command, grammar, e.getOption());
    } catch (MissingArgumentException e) {
      String name = e.getOption().getLongOpt();
      throw name == null
          ? badDefinition()
          : new BadSettingException("--" + name + " needs a value.");
    } catch (ParseException e) {
      throw new BadSettingException(ErrorMessages.of(e));
    }
  }

  public boolean wantsHelp() {
    return has(HELP);
  }

  public boolean has(String name) {
    return line.hasOption(name);
  }

  /** The value of a flag that may be given once. */
  public Optional<String> value(String name) {
    List<String> values = values(name);
    if (values.size() > 1) {
      throw givenTwice("--" + name);
    }
    return values.stream().findFirst();
  }

  public List<String> operands() {
    return line.getArgList();
  }

  /** The {@code -D} pairs. As in Hadoop, the last value of a key holds. */
  Map<String, String> definitions() {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (org.apache.commons.cli.Option given : line.getOptions()) {
      if (DEFINE.equals(given.getOpt())) {
        if (given.getValuesList().size() != 2 || given.getValue(0).isBlank()) {
          throw badDefinition();
        }
        pairs.put(given.getValue(0), given.getValue(1));
      }
    }
    return pairs;
  }

  /** The flags that are settings, under their {@code weft.*} keys. */
  Map<String, String> flags() {
    Map<String, String> keys = new HashMap<>();
    for (Option<?> option : command.settings()) {
      List<String> values = values(option.name());
      if (option.takesPairs()) {
        values.forEach(pair -> putPair(keys, option, pair));
      } else if (values.size() > 1 && !option.argument().contains(",")) {
        throw givenTwice(option.flag());
      } else if (!values.isEmpty()) {
        keys.put(option.key(), String.join(",", values));
      }
    }
    return keys;
  }

  private List<String> values(String name) {
    return Arrays.stream(line.getOptions())
        .filter(given -> name.equals(given.getLongOpt()))
        .map(given -> given.getValue("true"))
        .toList();
  }

  private void checkOperands() {
    List<String> operands = operands();
    if (operands.size() < command.operands()) {
      throw new BadSettingException("Too few arguments. Usage: weft " + command.usage());
    }
    int surplus = operands.size() - command.operands();
    if (surplus > 0) {
      String others =
          surplus > 1 ? " (nor " + HumanReadable.count(surplus - 1, "more argument") + ")" : "";
      String advice =
          command.startsAJob()
              ? "If the shell expanded a glob, put the glob in quotes. Separate several"
                  + " paths with commas, not spaces. Your own command goes after --."
              : "Usage: weft " + command.usage();
      throw new BadSettingException(
          "\"%s\" belongs to no option%s. %s"
              .formatted(operands.get(command.operands()), others, advice));
    }
  }

  private static void putPair(Map<String, String> keys, Option<?> option, String pair) {
    int equals = pair.indexOf('=');
    if (equals < 1) {
      throw new BadSettingException(
          "%s is \"%s\". It must be NAME=VALUE.".formatted(option.flag(), pair));
    }
    String name = pair.substring(0, equals);
    if (keys.put(option.key() + "." + name, pair.substring(equals + 1)) != null) {
      throw givenTwice(option.flag() + " " + name);
    }
  }

  private static Options grammar(Command command) {
    Options grammar = new Options();
    grammar.addOption("h", HELP, false, "");
    grammar.addOption(null, CONF, true, "");
    grammar.addOption(
        org.apache.commons.cli.Option.builder(DEFINE).numberOfArgs(2).valueSeparator('=').build());
    command.settings().forEach(row -> grammar.addOption(null, row.name(), !row.isSwitch(), ""));
    return switch (command) {
      case STATUS, INSPECT, LIST -> grammar.addOption(null, JSON, false, "");
      case LOGS, THREADS -> grammar.addOption(null, TASK, true, "");
      case SCALE -> grammar.addOption(null, WORKERS, true, "");
      default -> grammar;
    };
  }

  private static BadSettingException unknown(Command command, Options grammar, String word) {
    String flag = Splitter.on('=').splitToList(word).get(0);
    if (flag.equals("--local") && command.startsAJob()) {
      return Command.needsLauncher(flag);
    }
    List<String> flags =
        grammar.getOptions().stream()
            .filter(option -> option.hasLongOpt())
            .map(option -> "--" + option.getLongOpt())
            .toList();
    return new BadSettingException(
        flags.contains(flag)
            ? flag + " takes no value."
            : "Unknown option %s. Did you mean %s? See weft %s --help."
                .formatted(flag, SpellingSuggestions.nearest(flag, flags), command.word()));
  }

  private static BadSettingException givenTwice(String flag) {
    return new BadSettingException(flag + " is given twice. Keep one.");
  }

  private static BadSettingException badDefinition() {
    return new BadSettingException("-D must be followed by key=value.");
  }
}
