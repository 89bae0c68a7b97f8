package io.weft.it.rig;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** {@code status --json}, as a user's script would read it. */
public record Status(
    String application,
    String state,
    String trackingUrl,
    String activity,
    int epoch,
    long step,
    long rows,
    @Nullable Checkpoint checkpoint,
    @Nullable Master master,
    List<Task> tasks) {
  /** The newest committed checkpoint. */
  public record Checkpoint(long step, String path) {}

  /** The ApplicationMaster's process. */
  public record Master(String host, long pid, int attempt) {}

  /** One of a task's GPUs. */
  public record Device(String uuid, String name, long memoryBytes, @Nullable Long usedBytes) {}

  /** A worker or a server. A process id is 0 while there is no such process. */
  public record Task(
      String name,
      String state,
      String host,
      String container,
      long agentPid,
      long pid,
      List<String> gpus,
      List<Device> devices,
      int restarts,
      long rows,
      List<Integer> lanes) {
    public boolean isWorker() {
      return name.startsWith("worker-");
    }

    /** Whether it runs and, if it is a worker, has lanes. */
    public boolean isAtWork() {
      return state.equals("RUNNING") && !(isWorker() && lanes.isEmpty());
    }
  }

  public static Status parse(String json) {
    JsonObject status = JsonParser.parseString(json).getAsJsonObject();
    // A field that is absent reads as 0, and one that is null does not.
    for (JsonElement task : status.getAsJsonArray("tasks")) {
      task.getAsJsonObject().asMap().values().removeIf(JsonElement::isJsonNull);
    }
    return new Gson().fromJson(status, Status.class);
  }

  public Task task(String name) {
    return tasks.stream()
        .filter(task -> task.name().equals(name))
        .findAny()
        .orElseThrow(() -> new NoSuchElementException(name + " is not in " + this));
  }

  public boolean isRunning() {
    return state.equals("RUNNING");
  }

  public boolean hasEnded() {
    return !List.of("WAITING", "RUNNING", "RECOVERING").contains(state);
  }

  /** The workers that have a process, for a user's own program. */
  public long workersStarted() {
    return tasks.stream().filter(task -> task.isWorker() && task.pid() != 0).count();
  }

  /** Whether the job trains, with every task at work. */
  public boolean isWhole() {
    return isRunning() && step > 0 && tasks.stream().allMatch(Task::isAtWork);
  }

  public long workersAtWork() {
    return tasks.stream().filter(task -> task.isWorker() && task.isAtWork()).count();
  }

  /** 0 before the first checkpoint. */
  public long checkpointStep() {
    return checkpoint == null ? 0 : checkpoint.step();
  }

  /** 0 while no master answers. */
  public int attempt() {
    return master == null ? 0 : master.attempt();
  }

  public long masterPid() {
    return master == null ? 0 : master.pid();
  }
}
