package io.weft.core.job;

import java.util.List;
import java.util.stream.Stream;

/** The names of a job's files. */
public final class JobFiles {
  /** The subfolder of a container's working folder that holds Weft's own files. */
  public static final String FOLDER = "__weft__";

  // In the staging folder, and under FOLDER in containers. JAR is the runtime jar, and mostly comes
  // from the cache.
  public static final String JAR = "weft.jar";
  public static final String SPEC = "job.json";

  public static final String INPUT_PLAN = "input.plan";
  public static final String SHARES = "shares.json";
  public static final String VALIDATION_PLAN = "validation.plan";

  /** Under FOLDER in containers: the saved model that the job starts from, or scores with. */
  public static final String SAVED_MODEL = "model";

  /** Beside it: the second model of an evaluation, whose plan is {@link #VALIDATION_PLAN}. */
  public static final String RIVAL_MODEL = "against";

  /** In the staging folder: Hadoop credentials with the job's secret, for the owner's commands. */
  public static final String SECRET = "secret";

  /** In the staging folder: what a master leaves for the next. */
  public static final String SNAPSHOT = "snapshot.json";

  // In the output folder.
  public static final String MODEL = "model";
  public static final String PREDICTIONS = "predictions";
  public static final String EVALUATION = "evaluation";

  /** In {@link #EVALUATION}: names the better model. */
  public static final String BETTER_MODEL = "better.json";

  /** The event files of {@code --tensorboard}. They are no part of the result, and outlast it. */
  public static final String TENSORBOARD = "tensorboard";

  /** In the name of each file that Weft has put in {@link #TENSORBOARD}. */
  public static final String TENSORBOARD_MARK = ".weft-";

  public static final String SUMMARY = "summary.json";
  public static final String EVENTS = "events.jsonl";
  public static final String REPORT = "report.html";
  public static final String LAST_STATUS = "_status.json";
  public static final String LAST_LOGS = "_logs.json";

  /** While a job runs, and after a kill: its summary so far, in place of {@link #SUMMARY}. */
  public static final String SUMMARY_SO_FAR = "_summary-so-far.json";

  public static final String SUCCESS = "_SUCCESS";

  /** Holds the reports of a job that did not succeed, while an earlier job's result stands. */
  public static final String UNFINISHED = "_unfinished";

  /** What every ended job leaves, whether it succeeded or not. */
  public static final List<String> REPORTS =
      List.of(SUMMARY, LAST_STATUS, LAST_LOGS, EVENTS, REPORT);

  /** All the names that jobs' results and reports have in an output folder. */
  public static final List<String> RESULTS =
      Stream.concat(
              REPORTS.stream(), Stream.of(SUCCESS, MODEL, PREDICTIONS, EVALUATION, UNFINISHED))
          .toList();

  private JobFiles() {}

  /** Where one of Weft's files lies in a container's working folder. */
  public static String localized(String name) {
    return FOLDER + "/" + name;
  }
}
