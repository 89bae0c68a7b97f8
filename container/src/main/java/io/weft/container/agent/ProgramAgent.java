package io.weft.container.agent;

import io.weft.core.control.Assignment;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.task.Background;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The agent of a user's own program. It keeps at most one {@link ProgramRun}, the one that the
 * orders name, and discards any other before that begins.
 *
 * <p>To the master an incarnation here means only that the agent is ready. Processes come and go
 * with each run, inside one incarnation, so that a restart of the whole group counts against no
 * task. The agent sends the task's heartbeats itself; they say whether its copying of files moves.
 */
public final class ProgramAgent extends Agent {
  final Background background;
  final ProgramWatchdog watchdog;
  private final Function<RunSpec, RunHost> runHosts;
  private final Duration heartbeatEvery;
  private long lastHeartbeat;
  private OptionalLong incarnation = OptionalLong.empty();
  private @Nullable ProgramRun run;

  public ProgramAgent(AgentHost host, Background background, Function<RunSpec, RunHost> runHosts) {
    super(host);
    this.background = background;
    this.runHosts = runHosts;
    watchdog = new ProgramWatchdog(host);
    heartbeatEvery = HeartbeatInterval.period(host.settings());
    lastHeartbeat = host.now();
  }

  @Override
  public void onTick() {
    super.onTick();
    if (run != null) {
      run.onTick();
    }
    if (incarnation.isPresent() && host.hasPassed(heartbeatEvery, lastHeartbeat)) {
      lastHeartbeat = host.now();
      master.send(background.monitor().heartbeat(incarnation.getAsLong(), null));
    }
  }

  @Override
  TaskSnapshot snapshot() {
    if (incarnation.isEmpty()) {
      return TaskSnapshot.ofNoTask(null);
    }
    return run == null
        ? new TaskSnapshot(incarnation.getAsLong(), 0, new TaskState.NoRun(), null)
        : run.snapshot(incarnation.getAsLong());
  }

  @Override
  void follow(Message.Orders newest) {
    Assignment.Program wanted =
        newest.assignment() instanceof Assignment.Program program ? program : null;
    long current = incarnation.orElse(0);
    if (run != null && (newest.incarnation() != current || (wanted != null && !run.isOf(wanted)))) {
      run.discard();
      run = null;
    }
    if (newest.incarnation() > current) {
      incarnation = OptionalLong.of(newest.incarnation());
      report();
    }
    if (run != null && wanted != null) {
      run.follow(wanted);
    } else if (run != null) {
      run.halt();
    } else if (wanted != null) {
      run = new ProgramRun(this, wanted, runHosts.apply(wanted.run()));
    }
  }

  @Override
  boolean dumpThreads(Consumer<String> onDump) throws IOException {
    return run != null && run.dumpThreads(onDump);
  }
}
