package io.weft.client.cli;

import com.google.common.base.Ascii;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import java.util.ArrayList;
import java.util.List;

/** The commands, in the order of the help text. */
public enum Command {
  SUBMIT(0, "[options] [-- COMMAND ...]", "Run a job and follow it"),
  PREDICT(0, "[options]", "Score rows with a saved model, as a job, and follow it"),
  EVALUATE(0, "[options]", "Measure a saved model on labelled rows, or two side by side, as a job"),
  INSPECT(1, "DIR [--json]", "Show a saved model. It needs no cluster"),
  LIST(0, "[--json]", "Show your jobs"),
  STATUS(1, "APP [--json]", "Show a running or ended job"),
  WAIT(1, "APP", "Follow a job to its end, with submit's exit code"),
  LOGS(1, "APP [--task TASK]", "Show the output of a task, such as worker-1, or of all"),
  THREADS(1, "APP [--task TASK]", "Take a thread dump of a task, or of all"),
  SCALE(1, "APP --workers N", "Grow or shrink a running job"),
  STOP(1, "APP", "Checkpoint, then end the job"),
  KILL(1, "APP", "End the job now"),
  CHECKPOINTS(2, "list|verify DIR", "Show checkpoints, or check every byte of them"),
  GPU_CHECK(0, "", "List this machine's GPUs, compare their results with the CPU's, and time both");

  private static final List<String> LOCAL_CLUSTER_COMMANDS = List.of("demo", "cluster");

  private final int operands;
  private final String syntax;
  private final String purpose;

  Command(int operands, String syntax, String purpose) {
    this.operands = operands;
    this.syntax = syntax;
    this.purpose = purpose;
  }

  public static Command named(String word) {
    List<String> words = new ArrayList<>(LOCAL_CLUSTER_COMMANDS);
    for (Command command : values()) {
      if (command.word().equals(word)) {
        return command;
      }
      words.add(command.word());
    }
    if (LOCAL_CLUSTER_COMMANDS.contains(word)) {
      throw needsLauncher(word);
    }
    throw new BadSettingException(
        word.startsWith("-")
            ? "The command comes before %s, as in weft submit. See weft --help.".formatted(word)
            : "Unknown command %s. Did you mean %s? See weft --help."
                .formatted(word, SpellingSuggestions.nearest(word, words)));
  }

  static BadSettingException needsLauncher(String word) {
    return new BadSettingException(
        word + " needs the local cluster, which is not in weft.jar. Run it with bin/weft.");
  }

  public String word() {
    return Ascii.toLowerCase(name()).replace('_', '-');
  }

  public boolean startsAJob() {
    return this == SUBMIT || this == PREDICT || this == EVALUATE;
  }

  int operands() {
    return operands;
  }

  String usage() {
    return (word() + " " + syntax).strip();
  }

  String purpose() {
    return purpose;
  }

  /** The options among {@link Options#ALL} that this command takes as flags. */
  List<Option<?>> settings() {
    return Options.ALL.stream().filter(this::takes).toList();
  }

  private boolean takes(Option<?> option) {
    return switch (this) {
      case SUBMIT -> option.servesTraining() || option.serves(Option.Use.PROGRAM);
      case PREDICT -> option.serves(Option.Use.PREDICTION);
      case EVALUATE -> option.serves(Option.Use.EVALUATION);
      case CHECKPOINTS, INSPECT, LIST -> option.serves(Option.Use.OTHER_COMMANDS);
      case GPU_CHECK -> false;
      default -> option.serves(Option.Use.JOB_COMMANDS);
    };
  }
}
