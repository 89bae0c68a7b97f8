package io.weft.container.agent;

import io.weft.core.control.Message;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Address;
import io.weft.core.settings.Settings;
import io.weft.core.status.GpuStatus;
import java.time.Duration;
import java.util.List;

/**
 * What any {@link Agent} needs of the world around it. It is called on the agent's thread, and
 * calls back on that thread, never before the call that asked has returned.
 */
public interface AgentHost {
  /** Which agent this is, and where the master that launched it listens. */
  record Identity(String container, String task, long pid, MasterAddress firstMaster) {}

  /** One try to reach a master. */
  interface Connection {
    void send(Message message);

    void close();
  }

  Identity identity();

  Settings settings();

  /** Milliseconds on a clock that never jumps. */
  long now();

  default boolean hasPassed(Duration time, long since) {
    return now() - since >= time.toMillis();
  }

  /** The listener later hears that the connection is open, of each message, and of its end. */
  Connection dial(Address address, MasterLink listener);

  /** Reads, after the pause, which master is the newest, and tells the listener what it found. */
  void findMaster(Duration pause, MasterLink listener);

  List<GpuStatus> gpus();

  /** At most so many of the last bytes of each log: the task's two, and the agent's own. */
  String logs(int bytes);

  /** Takes new delegation tokens, for the agent and for the processes that start from now on. */
  void adopt(Message.Tokens tokens);

  /** Ends the container, with all its processes. */
  void exit();
}
