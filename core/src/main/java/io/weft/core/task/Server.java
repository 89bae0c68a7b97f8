package io.weft.core.task;

import io.weft.core.control.Assignment;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState;
import io.weft.core.net.Link;
import org.jspecify.annotations.Nullable;

/** What a server task runs. Every method is called on one thread. */
public interface Server extends Link.Listener {
  /** Hears of every change that the master needs to know. */
  interface Reporter {
    void onState(long generation, TaskState.Stage stage, TaskState.@Nullable CutState cut);
  }

  void onOrders(Assignment assignment);

  /** To be called several times a second. */
  void onTick();

  /** For a pulse; null while there is no model. */
  @Nullable ServerProgress progress();
}
