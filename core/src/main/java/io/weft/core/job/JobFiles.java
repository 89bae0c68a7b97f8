package io.weft.core.job;

import java.util.List;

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

  private JobFiles() {}

  /** Where one of Weft's files lies in a container's working folder. */
  public static String localized(String name) {
    return FOLDER + "/" + name;
  }
}
