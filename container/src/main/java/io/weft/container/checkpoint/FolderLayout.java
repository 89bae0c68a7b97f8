package io.weft.container.checkpoint;

import java.util.List;
import java.util.regex.Pattern;

/**
 * What the names in a {@code --checkpoint-folder} say of its files. A name is a path from the
 * working folder, so it starts with {@code root}.
 */
public record FolderLayout(String root) {
  /** The names of a checkpoint's folder, the surest first. The others may also be a whole run's. */
  private static final List<Pattern> NUMBERED =
      List.of(
          Pattern.compile("checkpoint-\\d+"),
          Pattern.compile(
              "(?i).*(checkpoint|ckpt|step|epoch|iter|snapshot|save)[a-z]*[-_=.]?\\d.*|.*\\.ckpt"),
          Pattern.compile("\\d+"));

  private static final Pattern WHOLE_CHECKPOINT =
      Pattern.compile(".*(\\.keras|(last|best|epoch|=)[^/]*\\.ckpt)");
  private static final Pattern LOG = Pattern.compile(".*(tfevents[^/]*|\\.log)");
  private static final Pattern LOG_OUTSIDE_CHECKPOINTS =
      Pattern.compile(".*\\.(out|err|csv|jsonl|lock)");

  /** A number that is not a shard's, as the first in model-00001-of-00003 is. */
  private static final Pattern COUNTER = Pattern.compile("(?<!\\d)\\d++(?!-of-)");

  /** Files that are saved together, and so are taken together or not at all. */
  record Group(Kind kind, String path) {
    /** The same for the groups that a program makes one after another. */
    String series() {
      return patternOf(path);
    }

    /** Hugging Face's Trainer writes this between the weights and the optimizer's state. */
    String trainersArguments() {
      return path + "/training_args.bin";
    }

    /** The Trainer writes this last, once every rank has saved its shard. */
    String trainersLastFile() {
      return path + "/trainer_state.json";
    }
  }

  /** The kinds of group. */
  enum Kind {
    /** A subfolder for one checkpoint, such as checkpoint-500. */
    NUMBERED_FOLDER,
    /** A file that is a checkpoint by itself, as Lightning's and Keras's are. */
    SINGLE_FILE,
    /** All the other files. */
    REST
  }

  /** The name without its counters, which is the same from one save to the next. */
  static String patternOf(String name) {
    return COUNTER.matcher(name).replaceAll("#");
  }

  Group groupOf(String name) {
    for (Pattern numbered : NUMBERED) {
      int start = root.length() + 1;
      for (int end = name.indexOf('/', start); end >= 0; end = name.indexOf('/', start)) {
        if (numbered.matcher(name).region(start, end).matches()) {
          return new Group(Kind.NUMBERED_FOLDER, name.substring(0, end));
        }
        start = end + 1;
      }
    }
    return WHOLE_CHECKPOINT.matcher(name).matches()
        ? new Group(Kind.SINGLE_FILE, name)
        : new Group(Kind.REST, root);
  }

  /** A log grows all the time and may stay open, so it neither makes a version nor delays one. */
  public boolean isLog(String name) {
    return LOG.matcher(name).matches()
        || (LOG_OUTSIDE_CHECKPOINTS.matcher(name).matches() && groupOf(name).kind() == Kind.REST);
  }
}
