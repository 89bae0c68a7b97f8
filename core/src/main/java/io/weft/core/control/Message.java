package io.weft.core.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.weft.core.Json;
import io.weft.core.features.Encoding;
import io.weft.core.net.Address;
import io.weft.core.net.JsonFrames;
import io.weft.core.net.Link;
import io.weft.core.status.GpuStatus;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import io.weft.core.training.LaneScores;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One frame of JSON on a control link: between the master and an agent, an agent and its task, or a
 * client and the master.
 *
 * <p>Orders and reports each hold a whole state and not a change, so a lost message needs no
 * replay.
 *
 * <p>A job's own processes are all of one release, but a client may be newer than the master that
 * it talks to. The messages between those two have a {@link Json.Tag}, and their components keep
 * their names.
 */
public sealed interface Message {
  static Message read(ByteBuf frame) {
    return JsonFrames.read(frame.toString(UTF_8), Message.class);
  }

  default void sendOn(Link link) {
    byte[] json = Json.write(this, Message.class).getBytes(UTF_8);
    link.send(link.frame(json.length).writeBytes(json));
  }

  /**
   * Master to agent, and on to the task.
   *
   * @param incarnation the process that should run; the agent ends any other. 0 for none.
   * @param term rises with each new set of orders
   * @param encoding null until the input has been profiled; after that it never changes
   */
  record Orders(long incarnation, long term, Assignment assignment, @Nullable Encoding encoding)
      implements Message {}

  /** Master to agent: this container is not, or no longer, part of the job. */
  record Dismissal() implements Message {}

  /** Master to agent and back, to show that the sender is alive. */
  record Heartbeat() implements Message {}

  /** Task to agent, on every change. */
  record TaskReport(long incarnation, TaskState state) implements Message {}

  /** Task to agent, just before it exits. */
  record FailureReport(long incarnation, Failure failure) implements Message {}

  /**
   * Task to agent and on to the master, several times within the heartbeat timeout.
   *
   * @param stuckMillis how long the task has been at one batch, read or write; 0 while it waits
   * @param busyMillis all the time that this process has spent computing batches
   * @param progressCount rises with any work, loading and writing included
   * @param progress from a server that holds a model
   * @param sampledScores what a worker has scored of its validation rows since its last heartbeat
   * @param silentLinks the servers or peers that do not answer a worker
   * @param address where a worker that has peers answers their pings
   */
  record TaskHeartbeat(
      long incarnation,
      long stuckMillis,
      long busyMillis,
      long progressCount,
      long rows,
      @Nullable ServerProgress progress,
      List<LaneScores> sampledScores,
      List<SilentLink> silentLinks,
      @Nullable Address address)
      implements Message {
    /** For a worker, the rows that its process has computed; for a server, those applied. */
    public long rowsDone() {
      return progress == null ? rows : progress.rows();
    }
  }

  /**
   * Agent to master: first on every connection, then on every change.
   *
   * @param incarnation of the newest process, which {@code pid}, {@code state} and {@code failure}
   *     describe; 0 before the first
   * @param state null until the process has connected
   * @param failure set once the process has ended, or if the container can run none
   */
  record AgentReport(
      String container,
      String task,
      long agentPid,
      List<GpuStatus> gpus,
      long incarnation,
      long pid,
      @Nullable TaskState state,
      @Nullable Failure failure)
      implements Message {}

  /**
   * Agent to master: the memory that the container's processes hold, and whether one is stopped, as
   * by SIGSTOP.
   */
  record Usage(long residentBytes, boolean frozen) implements Message {}

  /** Master to agent, and on to the task: fresh delegation tokens, sealed with the job's secret. */
  record Tokens(String sealed) implements Message {}

  /**
   * Agent to master: what its program has reported, oldest first. A new link repeats the latest.
   */
  record Reported(List<ProgramMetrics> metrics) implements Message {}

  /** Rank 0's agent to master: whole lines that its program has written. */
  record Output(String text) implements Message {}

  /** Client to master, answered by a {@link StatusReply} with the events after the given time. */
  @Json.Tag("StatusQuery")
  record StatusQuery(long eventsAfter) implements Message {}

  /** Master to client. The status has no tracking URL. */
  @Json.Tag("StatusReply")
  record StatusReply(JobStatus status, List<JobEvent> events) implements Message {}

  /** Client to master, answered by an {@link Answer}. */
  @Json.Tag("Scale")
  record Scale(int workers) implements Message {}

  /** Client to master: checkpoint, then end. Answered by an {@link Answer}. */
  @Json.Tag("Stop")
  record Stop() implements Message {}

  /**
   * Client to master and on to an agent, answered by an {@link Answer} with the same id.
   *
   * @param id the master's own; a client sends 0
   * @param bytes at most this much of each log's end
   */
  @Json.Tag("Inspect")
  record Inspect(long id, String task, Subject subject, int bytes) implements Message {
    private static final int USUAL_BYTES = 1 << 19;

    public static Inspect of(String task, Subject subject) {
      return new Inspect(0, task, subject, USUAL_BYTES);
    }

    /** What to look at. */
    public enum Subject {
      /** The end of the task's standard output and standard error. */
      LOGS,
      /** A thread dump, taken now. */
      THREADS
    }
  }

  /** What was asked for or, if not {@code ok}, why not. */
  @Json.Tag("Answer")
  record Answer(long id, boolean ok, String text) implements Message {}
}
