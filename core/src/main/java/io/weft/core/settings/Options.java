package io.weft.core.settings;

import static io.weft.core.settings.Option.Group.INPUT;
import static io.weft.core.settings.Option.Group.LIMITS;
import static io.weft.core.settings.Option.Group.PROGRAM;
import static io.weft.core.settings.Option.Group.RESULTS;
import static io.weft.core.settings.Option.Group.SAVED_MODEL;
import static io.weft.core.settings.Option.Group.SECURITY;
import static io.weft.core.settings.Option.Group.SHIPPING;
import static io.weft.core.settings.Option.Group.SIZE;
import static io.weft.core.settings.Option.Group.TRAINING;
import static io.weft.core.settings.Option.Group.YARN;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import io.weft.core.framework.Framework;
import io.weft.core.framework.Frameworks;
import io.weft.core.settings.Option.Use;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The table of settings, in the order of the help text.
 *
 * <p>A row is all that an option needs, beside the class that reads it. The flags of each command,
 * the help, the {@code weft.*} keys, the warning that a model has no use for an option, and the
 * fingerprint are all made from the rows. A row ends with its {@link Use}s; if it names no kind of
 * job, it serves those of its {@link Option.Group}.
 */
public final class Options {
  /** The most lanes, and so the most workers, that a job can have. */
  public static final int MAX_LANES = 4096;

  /** The most servers that a job can have. */
  public static final int MAX_SERVERS = 1024;

  /** A key that has no weights yet has ten bits for its count, and ten for its age. */
  private static final int MOST_COUNTED = 1000;

  private static final ImmutableList.Builder<Option<?>> ROWS = ImmutableList.builder();

  // spotless:off
  public static final Option<String> NAME =
      add(YARN, "name", "NAME", null, Parsers::text,
          "The application's name in YARN. Default: weft and the model.");
  public static final Option<String> QUEUE =
      add(YARN, "queue", "QUEUE", null, Parsers::text,
          "The queue to run in. Default: the one that the cluster picks.");
  public static final Option<Integer> PRIORITY =
      add(YARN, "priority", "N", null, Parsers.integer(0, Integer.MAX_VALUE),
          "The application's priority in its queue; higher goes first.");
  public static final Option<List<String>> TAGS =
      add(YARN, "tags", "A,B", "", Parsers::list,
          "Application tags.");
  public static final Option<String> NODE_LABEL =
      add(YARN, "node-label", "LABEL", null, Parsers::text,
          "Run the workers and servers on nodes with this label.");
  public static final Option<Boolean> WAIT_FOR_NODES =
      add(YARN, "wait-for-nodes", "", "false", Parsers::bool,
          "Submit although today's nodes cannot hold the job, to a cluster that adds nodes on"
              + " demand. The job waits for them up to --start-timeout.");
  public static final Option<PortRange> PORTS =
      add(YARN, "ports", "FROM-TO", null, PortRange::parse,
          "The range for every port that the job listens on, as a firewall may demand."
              + " Default: any free port.");
  public static final Option<Boolean> DETACH =
      add(YARN, "detach", "", "false", Parsers::bool,
          "Print the application id and return, without following the job.");

  public static final Option<WorkerRange> WORKERS =
      add(SIZE, "workers", "N|MIN:MAX", "2", WorkerRange::parse,
          "Workers. N needs all N to start; MIN:MAX starts with MIN and grows as there is"
              + " room.");
  public static final Option<Integer> SERVERS =
      add(SIZE, "servers", "N", "1", Parsers.integer(0, MAX_SERVERS),
          "Parameter servers. kmeans, pca and xgboost always have one. For your own program"
              + " the default is 0, or 1 if its framework needs one, as mxnet does. predict and"
          + " evaluate start as many as a model needs that is too large for a worker.");
  public static final Option<Integer> WORKER_GPUS =
      add(SIZE, "worker-gpus", "N", "0", Parsers.integer(0, 1024),
          "GPUs for each worker, asked of YARN as a count of yarn.io/gpu.");
  public static final Option<Integer> WORKER_MEMORY =
      add(SIZE, "worker-memory", "SIZE", "1g", Parsers::megabytes,
          "A worker's container. Heap, network buffers and the cache of parsed rows are"
              + " sized from it. With GPUs, and for your own program, the default is 2g.");
  public static final Option<Integer> WORKER_CORES =
      add(SIZE, "worker-cores", "N", "1", Parsers.integer(1, 1024),
          "Cores for each worker. They read and, in sync mode, compute a lane each.");
  public static final Option<Integer> SERVER_MEMORY =
      add(SIZE, "server-memory", "SIZE", "1g", Parsers::megabytes,
          "A server's container. The servers share the model and the optimizer's state"
              + " evenly.");
  public static final Option<Integer> SERVER_CORES =
      add(SIZE, "server-cores", "N", "1", Parsers.integer(1, 1024),
          "Cores for each server. They share its reads and updates; one moves its frames.");
  public static final Option<Integer> MASTER_MEMORY =
      add(SIZE, "master-memory", "SIZE", "1g", Parsers::megabytes,
          "The ApplicationMaster's container.");

  public static final Option<List<String>> FILES =
      add(SHIPPING, "files", "PATH[#ALIAS],...", "", Parsers::list,
          "Files and folders to put in each task's working folder.");
  public static final Option<List<String>> ARCHIVES =
      add(SHIPPING, "archives", "PATH[#ALIAS],...", "", Parsers::list,
          "Archives (.tar.gz, .tgz, .tar, .zip, .jar) to unpack in each task's working"
              + " folder.");
  public static final Option<List<String>> JARS =
      add(SHIPPING, "jars", "PATH,...", "", Parsers::list,
          "Jars for the tasks' class path, such as the one that holds --model CLASS.");
  public static final Option<List<String>> NATIVE_LIBS =
      add(SHIPPING, "native-libs", "PATH,...", "", Parsers::list,
          "Shared libraries, or folders or archives of them, for the tasks'"
              + " LD_LIBRARY_PATH.");
  public static final Option<String> ENV =
      add(SHIPPING, "env", Option.PAIR, null, value -> value,
          "An environment variable for the tasks. May be repeated.");
  public static final Option<String> JAVA_HOME =
      add(SHIPPING, "java-home", "DIR", null, Parsers::folderOnNodes,
          "Java 17 or newer on the nodes or, if the path is relative, in one of --archives."
              + " Default: the NodeManager's JAVA_HOME.");
  public static final Option<String> STAGING_DIR =
      add(SHIPPING, "staging-dir", "DIR", ".weft/staging", Parsers::text,
          "Where a job's files wait while it runs. A relative path is under the user's home"
              + " in HDFS.", Use.JOB_COMMANDS);
  public static final Option<String> CACHE_DIR =
      add(SHIPPING, "cache-dir", "DIR", ".weft/cache", Parsers::text,
          "Where Weft's own jar and shipped files of 1 MB or more stay, by content, until they"
              + " are unused for 30 days.");

  public static final Option<String> OUTPUT =
      add(RESULTS, "output", "DIR", null, Parsers::text,
          "The folder for the model and the summary. Required.");
  public static final Option<String> CHECKPOINT_DIR =
      add(RESULTS, "checkpoint-dir", "DIR", null, Parsers::text,
          "The folder for checkpoints, on HDFS. Default: the output folder's name with .checkpoints"
              + " added; for an output on an object store, under .weft/checkpoints in the user's home.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.PROGRAM);
  public static final Option<Duration> CHECKPOINT_EVERY =
      add(RESULTS, "checkpoint-every", "TIME", "30s", Parsers::duration,
          "The time from the end of one checkpoint to the start of the next.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.PROGRAM);
  public static final Option<Integer> CHECKPOINTS_KEPT =
      add(RESULTS, "checkpoints-kept", "N", "3", Parsers.integer(1, 1000),
          "How many whole checkpoints to keep, each with the increments on it.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.PROGRAM);
  public static final Option<Boolean> OVERWRITE =
      add(RESULTS, "overwrite", "", "false", Parsers::bool,
          "Start afresh, without the checkpoints of an earlier job in the same folders. Its result"
              + " stays until this job has made its own.");

  public static final Option<Integer> MAX_RESTARTS =
      add(LIMITS, "max-restarts", "N", "3", Parsers.integer(0, 1_000_000),
          "Restarts for each task within an hour. Preemption does not count.");
  public static final Option<Duration> START_TIMEOUT =
      add(LIMITS, "start-timeout", "TIME", "10m", Parsers::duration,
          "How long to wait for the containers that the job cannot run without.");
  public static final Option<Duration> HEARTBEAT_TIMEOUT =
      add(LIMITS, "heartbeat-timeout", "TIME", "8s", Parsers::duration,
          "How long a worker of a built-in model may be silent before it is given up.");
  public static final Option<Duration> ROLLBACK_TIMEOUT =
      add(LIMITS, "rollback-timeout", "TIME", "30s", Parsers::duration,
          "The same for a task whose loss rolls the job back to a checkpoint: a server, or"
              + " any task of your own program. Never less than --heartbeat-timeout.");
  public static final Option<Duration> PROGRESS_TIMEOUT =
      add(LIMITS, "progress-timeout", "TIME", "5m", Parsers::duration,
          "How long a live task may spend on one batch, read or write before it is given"
              + " up.");
  public static final Option<Duration> ORPHAN_TIMEOUT =
      add(LIMITS, "orphan-timeout", "TIME", "20m", Parsers::duration,
          "How long a container runs on without an ApplicationMaster. Keep it above the"
              + " cluster's yarn.am.liveness-monitor.expiry-interval-ms.");

  public static final Option<String> MODEL =
      add(TRAINING, "model", "NAME|CLASS", null, Parsers::text,
          "logistic, linear, softmax, fm, mlp, deepfm, kmeans, pca, xgboost, or a class of"
              + " your own in --jars. Required, unless a command follows --.", Use.FINGERPRINT);
  public static final Option<String> PARAM =
      add(TRAINING, "param", Option.PAIR, null, value -> value,
          "A parameter of the model. May be repeated.", Use.FINGERPRINT);
  public static final Option<Integer> EPOCHS =
      add(TRAINING, "epochs", "N", "10", Parsers.integer(1, 100_000),
          "Passes over the input, up to 100,000; for xgboost, rounds. With --patience, the most:"
              + " then the default is 50, or 1,000 rounds. Some models have their own default for"
              + " this, --batch-size, --optimizer, --learning-rate and --l2.");
  public static final Option<Integer> PATIENCE =
      add(TRAINING, "patience", "N", "0", Parsers.integer(0, 100_000),
          "Stop after N epochs in which --validation's loss has not improved, and publish the best"
              + " epoch. With --validation and no --epochs, the default is 3, or 20 rounds.",
          Use.GRADIENT, Use.BOOSTING, Use.FINGERPRINT);
  public static final Option<Integer> BATCH_SIZE =
      add(TRAINING, "batch-size", "N", null, Parsers.integer(1, 1 << 20),
          "Rows in one update: one lane's batch in async mode, all lanes' together in sync"
              + " mode. Default: it grows with the input, from 32.",
          Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<OptimizerKind> OPTIMIZER =
      add(TRAINING, "optimizer", "sgd|adagrad|ftrl|adam", "adagrad",
          Parsers.choice(OptimizerKind.class),
          "How the servers apply a gradient.", Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<Double> LEARNING_RATE =
      add(TRAINING, "learning-rate", "X", null, Parsers::positive,
          "The first step size; it falls over the job, except with ftrl. Default: 0.3 for adagrad,"
              + " and less for wide rows; 0.1 for ftrl, 0.3 for sgd, 0.01 for adam.",
          Use.GRADIENT, Use.BOOSTING, Use.FINGERPRINT);
  public static final Option<Double> L1 =
      add(TRAINING, "l1", "X", "0", Parsers::notNegative,
          "Adds X times the sum of |w| to the mean loss.", Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<Double> L2 =
      add(TRAINING, "l2", "X", null, Parsers::notNegative,
          "Adds X/2 times the sum of w squared to the mean loss. Default: 1/rows, which is"
              + " C = 1 in liblinear and scikit-learn.", Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<Long> SEED =
      add(TRAINING, "seed", "N", "1", Parsers::whole,
          "Decides the order of the rows and the first weights.", Use.FINGERPRINT);
  public static final Option<Mode> MODE =
      add(TRAINING, "mode", "async|sync", "sync", Parsers.choice(Mode.class),
          "async applies each batch as it arrives. sync applies one batch from each lane"
              + " together, and gives the same model on every run.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.PROGRAM, Use.FINGERPRINT);
  public static final Option<Double> QUORUM =
      add(TRAINING, "quorum", "SHARE", "1", Parsers::share,
          "In sync mode, close a step once this share of the lanes has arrived; a late"
              + " batch joins the next step. Below 1, runs differ.", Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<Integer> LANES =
      add(TRAINING, "lanes", "N", null, Parsers.integer(1, MAX_LANES),
          "Equal parts of the input, which move between workers. The job cannot have more"
              + " workers. Default: 16, or the most workers if that is more.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.PREDICTION, Use.EVALUATION, Use.FINGERPRINT);
  public static final Option<Features> FEATURES =
      add(TRAINING, "features", "auto|plain", "auto", Parsers.choice(Features.class),
          "What a built-in model makes of the columns. auto adds buckets, exact values and the"
              + " calendar. plain gives one feature for each column.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.FINGERPRINT);
  public static final Option<List<String>> CROSS =
      add(TRAINING, "cross", "A:B,...", "", Parsers::list,
          "Columns whose combinations are features too, for a built-in gradient model.",
          Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<String> POSITIVE_CLASS =
      add(TRAINING, "positive-class", "LABEL", null, Parsers::text,
          "Of two classes, the one whose probability is predicted. Default: the larger number, or"
              + " the later word.", Use.FINGERPRINT);
  public static final Option<String> INIT_MODEL =
      add(TRAINING, "init-model", "DIR", null, Parsers::text,
          "Go on from this saved model, with its parameters, features and optimizer's state. It gains"
          + " any new columns. DIR is as for predict's --model-dir.");
  public static final Option<Integer> MIN_COUNT =
      add(TRAINING, "min-count", "N", "1", Parsers.integer(1, MOST_COUNTED),
      "A key gets weights only once N rows have had it, here or in earlier jobs of the chain.",
      Use.GRADIENT, Use.FINGERPRINT);
  public static final Option<Integer> EXPIRE_AFTER =
      add(TRAINING, "expire-after", "N", null, Parsers.integer(1, MOST_COUNTED),
      "Along a chain of --init-model jobs, drop a key that the last N jobs did not see. Default:"
          + " never.",
      Use.GRADIENT, Use.FINGERPRINT);

  public static final Option<List<String>> INPUT_PATHS =
      add(INPUT, "input", "PATH,...", "", Parsers::list,
          "The rows: files, folders or globs. Required.");
  public static final Option<List<String>> VALIDATION =
      add(INPUT, "validation", "PATH,...", "", Parsers::list,
          "Rows on which to measure the model.", Use.GRADIENT, Use.PASSES, Use.BOOSTING);
  public static final Option<InputFormat> FORMAT =
      add(INPUT, "format", InputFormat.choices(), null, Parsers.choice(InputFormat.class),
          "Default: by the files' names (" + InputFormat.allSuffixes() + ", before any .gz), or a"
              + " table's first bytes; otherwise LibSVM. files gives your own program whole files.", Use.FINGERPRINT);
  public static final Option<String> LABEL =
      add(INPUT, "label", "COL", null, Parsers::text,
          "A table's label. A column is a name or, where no name matches, a number from 1."
              + " A class of your own may have several: A,B.", Use.FINGERPRINT);
  public static final Option<String> GROUP =
      add(INPUT, "group", "COL", null, Parsers::text,
          "The column that says which rows belong together, or qid in LibSVM. Two classes then also get"
          + " the mean AUC within groups. The column stays a feature.",
      Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.EVALUATION, Use.FINGERPRINT);
  public static final Option<String> WEIGHT =
      add(INPUT, "weight", "COL", null, Parsers::text,
          "The column that says how much each row counts.",
      Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.EVALUATION, Use.FINGERPRINT);
  public static final Option<List<String>> CATEGORICAL =
      add(INPUT, "categorical", "COL,...", "", Parsers::list,
          "Columns that are categories although they look like numbers. 2-5 is a range.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.FINGERPRINT);
  public static final Option<List<String>> NUMERIC =
      add(INPUT, "numeric", "COL,...", "", Parsers::list,
          "Columns that are only numbers, although they are whole or are stored as text.",
          Use.GRADIENT, Use.PASSES, Use.BOOSTING, Use.FINGERPRINT);
  public static final Option<List<String>> MISSING =
      add(INPUT, "missing", "TEXT,...", null, Parsers::list,
          "What means missing in text, beside an empty cell. Default: NA, null, ? and the like.",
          Use.FINGERPRINT);
  public static final Option<List<String>> IGNORE =
      add(INPUT, "ignore", "COL,...", "", Parsers::list,
          "Columns to leave out.", Use.FINGERPRINT);
  public static final Option<Boolean> NO_HEADER =
      add(INPUT, "no-header", "", "false", Parsers::bool,
          "The CSV files have no line of column names.", Use.FINGERPRINT);
  public static final Option<String> DELIMITER =
      add(INPUT, "delimiter", "TEXT", null, value -> value,
          "What separates cells, such as ; or tab or ::. Default: what the first lines show.",
          Use.FINGERPRINT);
  public static final Option<Integer> MAX_BAD_ROWS =
      add(INPUT, "max-bad-rows", "N", "0", Parsers.integer(0, Integer.MAX_VALUE),
          "How many unreadable rows to skip and count before the job fails.");

  public static final Option<Framework> FRAMEWORK =
      add(PROGRAM, "framework", "NAME", "plain", Parsers.choice(Frameworks.ALL),
          "How to launch the command after --. One of " + Joiner.on(", ").join(Frameworks.ALL) + ".",
          Use.FINGERPRINT);
  public static final Option<String> CHECKPOINT_FILE =
      add(PROGRAM, "checkpoint-file", "NAME", null, Parsers::text,
          "A file in its working folder that rank 0 saves, and that every rank reloads if"
              + " it is there.", Use.FINGERPRINT);
  public static final Option<String> CHECKPOINT_FOLDER =
      add(PROGRAM, "checkpoint-folder", "NAME", null, Parsers::text,
          "A folder in its working folder where it keeps its checkpoints, as Hugging Face's"
              + " Trainer, Lightning and Keras do. Every rank gets it back after a restart.",
          Use.FINGERPRINT);
  public static final Option<CheckpointWriters> CHECKPOINT_WRITERS =
      add(PROGRAM, "checkpoint-writers", "rank0|all", "rank0", Parsers.choice(CheckpointWriters.class),
          "Who writes in WEFT_CHECKPOINT_DIR. With all, a step counts once every rank has.",
          Use.FINGERPRINT);

  public static final Option<String> TENSORBOARD =
      add(PROGRAM, "tensorboard", "NAME", null, Parsers::text,
          "A folder in its working folder where it writes TensorBoard's event files. They are"
              + " kept in the output folder, and their scalars are the page's curves.");

  public static final Option<String> MODEL_DIR =
      add(SAVED_MODEL, "model-dir", "DIR", null, Parsers::text,
          "A saved model, the output folder that holds it, or the output folder of evaluate, which"
          + " stands for the better model. Required.");
  public static final Option<List<String>> ID =
      add(SAVED_MODEL, "id", "COL,...", "", Parsers::list,
          "Columns to copy into each row of the predictions.",
      Use.PREDICTION, Use.FINGERPRINT);
  public static final Option<OutputFormat> OUTPUT_FORMAT =
      add(SAVED_MODEL, "output-format", "csv|parquet", "csv", Parsers.choice(OutputFormat.class),
      "How the predictions are written. In Parquet the --id columns keep their types.",
      Use.PREDICTION, Use.FINGERPRINT);
  public static final Option<String> AGAINST =
      add(SAVED_MODEL, "against", "DIR", null, Parsers::text,
      "A second model, to measure on the same rows and show beside the first.",
      Use.EVALUATION);

  public static final Option<String> PRINCIPAL =
      add(SECURITY, "principal", "NAME", null, Parsers::text,
          "The Kerberos principal to run as. With --keytab, the job outlives its delegation"
              + " tokens.", Use.JOB_COMMANDS, Use.OTHER_COMMANDS);
  public static final Option<String> KEYTAB =
      add(SECURITY, "keytab", "FILE", null, Parsers::text,
          "That principal's keytab, a local file. It goes to the job's master alone.",
          Use.JOB_COMMANDS, Use.OTHER_COMMANDS);
  public static final Option<String> VIEW_ACL =
      add(SECURITY, "view-acl", "\"USERS GROUPS\"", " ", value -> value,
          "Who else may see the job's page and logs, where YARN checks ACLs: users, a space"
              + " and groups, each separated by commas, or * for all.");
  public static final Option<Boolean> ENCRYPT =
      add(SECURITY, "encrypt", "", "false", Parsers::bool,
          "Encrypt control and parameter traffic with TLS, under a key that is made for the"
              + " job.");
  // spotless:on

  /** Every option. */
  public static final ImmutableList<Option<?>> ALL = ROWS.build();

  private Options() {}

  private static <T> Option<T> add(
      Option.Group group,
      String name,
      String argument,
      @Nullable String fallback,
      Function<String, T> parser,
      String help,
      Use... named) {
    Set<Use> uses = new HashSet<>(List.of(named));
    if (Collections.disjoint(uses, Use.JOBS)) {
      uses.addAll(group.jobs);
    }
    Option<T> option =
        new Option<>(group, name, argument, fallback, parser, help, Set.copyOf(uses));
    ROWS.add(option);
    return option;
  }
}
