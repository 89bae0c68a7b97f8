package io.weft.it;

import static io.weft.it.rig.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Job;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import io.weft.it.trainer.ControlledTrainer;
import io.weft.it.trainer.TrainerControl;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.Path;
import org.junit.rules.TemporaryFolder;

/**
 * One test's place on a cluster: a folder of HDFS with a click log in it, a local folder, and the
 * test's jobs. Afterwards it ends those jobs, and fails the test if any process of theirs is left.
 */
public final class Workspace extends TemporaryFolder {
  public static final int ROWS = 12_000;
  public static final int VALIDATION_ROWS = 4_000;
  public static final int EPOCHS = 10;

  /** What a model from this many rows may lose against the one that made them. */
  private static final double EXCESS_LOSS = 0.01;

  private final Supplier<Cluster> source;
  private final List<Job> jobs = new ArrayList<>();
  private final List<Child> children = new ArrayList<>();
  private Cluster cluster;
  private Path folder;
  private TrainerControl control;
  private double bestLoss;

  public Workspace() {
    this(SharedCluster::get);
  }

  public Workspace(Supplier<Cluster> source) {
    this.source = source;
  }

  @Override
  protected void before() throws Throwable {
    super.before();
    cluster = source.get();
    folder = cluster.hdfs().makeQualified(new Path("lab-" + UUID.randomUUID()));
    control = new TrainerControl(newFolder().toPath());
    Clicks clicks = new Clicks();
    clicks.write(cluster.hdfs(), path("train/part-0"), ROWS / 4);
    clicks.write(cluster.hdfs(), path("train/part-1"), ROWS * 3 / 4);
    bestLoss = clicks.write(cluster.hdfs(), path("validation/part-0"), VALIDATION_ROWS);
  }

  @Override
  protected void after() {
    children.forEach(Child::close);
    jobs.forEach(job -> cluster.weft("kill", job.id()));
    jobs.forEach(Workspace::assertNoProcessIsLeft);
    super.after();
  }

  public Cluster cluster() {
    return cluster;
  }

  public TrainerControl control() {
    return control;
  }

  /** In this test's folder of HDFS. */
  public Path path(String name) {
    return new Path(folder, name);
  }

  public Path write(String name, String text) throws IOException {
    try (OutputStream out = cluster.hdfs().create(path(name))) {
      out.write(text.getBytes(UTF_8));
    }
    return path(name);
  }

  /** Built-in logistic regression on the click log, all else by default. */
  public Submission logistic() {
    return Submission.of(path("train"), path("out")).with("--validation", path("validation"));
  }

  /** The same with a {@link ControlledTrainer}, and checkpoints as often as is useful. */
  public Submission puppet() {
    return logistic()
        .with("--model", ControlledTrainer.class.getName())
        .with("--jars", Build.TRAINERS_JAR)
        .with("--env", TrainerControl.VARIABLE + "=" + control.folder())
        .with("--checkpoint-every 1s --lanes 6");
  }

  /** A user's own program that is a shell script. {@code $LAB} is this test's local folder. */
  public Submission script(String text) {
    return Submission.program(path("out"), "sh", "-ec", text)
        .with("--env", "LAB=" + getRoot())
        .with("--worker-memory 512m");
  }

  public Job start(Submission submission) {
    return adopt(cluster.start(submission));
  }

  /** Runs a job that must succeed. */
  public Job run(Submission submission) {
    Job job = start(submission);
    job.finish().expect(0);
    return job;
  }

  /** Starts a job of {@link #puppet}s that crawls until {@link #letFinish}. */
  public Job startHeldBack(Submission submission) {
    control.holdBack();
    return start(submission);
  }

  /** Lets a job run to its end, and checks that every row counted once an epoch. */
  public Summary letFinish(Job job) {
    control.letGo();
    Summary summary = job.finish().expect(0).summary();
    assertTrained(summary);
    Map<Long, Float> counts =
        Weights.sparse(job.read("model/weights.safetensors"), ControlledTrainer.COUNTS);
    assertThat(
            LongStream.range(Clicks.FIRST_ROW_KEY, Clicks.FIRST_ROW_KEY + ROWS)
                .mapToObj(counts::get)
                .distinct())
        .as("how often the rows reached the model")
        .containsExactly((float) EPOCHS);
    return summary;
  }

  public void assertTrained(Summary summary) {
    assertThat(summary.state()).isEqualTo("SUCCEEDED");
    assertThat(summary.rowsPerEpoch()).isEqualTo(Collections.nCopies(EPOCHS, (long) ROWS));
    assertThat(summary.measure("rows")).isEqualTo(VALIDATION_ROWS);
    assertThat(summary.measure("logloss"))
        .isBetween(bestLoss - EXCESS_LOSS, bestLoss + EXCESS_LOSS);
  }

  /** A job that was submitted in some other way. */
  public Job adopt(Job job) {
    jobs.add(job);
    return job;
  }

  /** Starts a command as {@code yarn jar} would, with only Hadoop on the class path. */
  public Child yarnJar(List<String> words) {
    Child child =
        Platform.BUILT.yarnJar(getRoot().toPath(), cluster.confFolder(), Build.WEFT_JAR, words);
    children.add(child);
    return child;
  }

  public static void assertNoProcessIsLeft(Job job) {
    await("the end of every process of " + job.id())
        .untilAsserted(() -> assertThat(job.processes()).isEmpty());
  }
}
