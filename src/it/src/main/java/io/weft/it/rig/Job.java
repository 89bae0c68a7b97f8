package io.weft.it.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A submitted job: its status, its processes and its output folder. */
public record Job(Cluster cluster, String id, String output) {
  private static final Pattern ID = Pattern.compile("application_\\d+_\\d+");

  private static final Set<YarnApplicationState> ENDED =
      Set.of(
          YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED);

  static Optional<String> idIn(String text) {
    return ID.matcher(text).results().findFirst().map(MatchResult::group);
  }

  public Status status() {
    return Status.parse(cluster.weft("status", id, "--json").expect(0).out());
  }

  /** Waits for a status of the running job, and gives up at once if the job ends first. */
  public Status await(String what, Predicate<Status> condition) {
    // Seldom, because each poll takes processor time from the job.
    return Waiting.await(what)
        .pollInterval(Duration.ofMillis(500))
        .until(
            this::status,
            status -> {
              if (status.hasEnded()) {
                throw new AssertionError(
                    "The job ended before %s.%n%s".formatted(what, cluster.weft("wait", id).err()));
              }
              return !status.tasks().isEmpty() && condition.test(status);
            });
  }

  /** Waits until every task is at work and a checkpoint holds some of it. */
  public Status awaitCheckpoint() {
    return await("a checkpoint", status -> status.isWhole() && status.checkpointStep() > 0);
  }

  /** Waits until the model is updated again. */
  public Status awaitProgress() {
    long step = await("a running job", Status::isRunning).step();
    return await("a step past " + step, status -> status.isRunning() && status.step() > step);
  }

  /** Waits until a task is at work in another process than the given one. */
  public Status awaitReplacement(Status.Task old) {
    return await(
        "a new " + old.name(),
        status -> status.isWhole() && status.task(old.name()).pid() != old.pid());
  }

  /** Waits for the end, and returns what {@code wait} prints. */
  public Result finish() {
    Waiting.await("the end of " + id)
        .until(() -> ENDED.contains(report().getYarnApplicationState()));
    return cluster.weft("wait", id);
  }

  public ApplicationReport report() {
    try {
      return cluster.yarn().getApplicationReport(ApplicationId.fromString(id));
    } catch (IOException | YarnException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Every process that the job's containers started, however far down. */
  public List<ProcessHandle> processes() {
    // It is part of each container's id, and of the paths in its environment.
    return Processes.marked("appcache/" + id);
  }

  /** One of the job's processes. Any other is refused, since an id may have been used again. */
  public ProcessHandle process(long pid) {
    return processes().stream()
        .filter(process -> process.pid() == pid)
        .findAny()
        .orElseThrow(() -> new AssertionError(id + " has no process " + pid));
  }

  /** As {@code kill -9}. */
  public void kill(long pid) {
    process(pid).destroyForcibly();
  }

  public boolean has(String name) {
    try {
      return cluster.hdfs().exists(new Path(output, name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] read(String name) {
    try (InputStream in = cluster.hdfs().open(new Path(output, name))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String text(String name) {
    return new String(read(name), UTF_8);
  }

  /** The lines of every file of predictions in turn, with the header once. */
  public List<String> predictions() {
    List<String> lines = new ArrayList<>();
    try {
      for (FileStatus part : cluster.hdfs().listStatus(new Path(output, "predictions"))) {
        new String(read("predictions/" + part.getPath().getName()), UTF_8)
            .lines()
            .skip(lines.isEmpty() ? 0 : 1)
            .forEach(lines::add);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lines;
  }

  /** The ended job's events of one type. */
  public List<Event> events(String type) {
    return new String(read("events.jsonl"), UTF_8)
        .lines()
        .map(line -> new Gson().fromJson(line, Event.class))
        .filter(event -> event.type().equals(type))
        .toList();
  }
}
