package io.weft.am.coordinator.common;

import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.storage.StoredFile;
import io.weft.core.training.TrainingPosition;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that the coordinator wants done. Storage actions must be carried out in order. */
public sealed interface Action {
  /** Have exactly this many requests for a role's containers outstanding. */
  record Request(Role role, int count) implements Action {}

  /** Start an agent in a granted container. */
  record Launch(String container, String task) implements Action {}

  /** Dismiss the container's agent, if it has one, and give the container back. */
  record Release(String container) implements Action {}

  /** Have {@code nodes} blacklisted, and take {@code lifted} off the blacklist. */
  record Blacklist(Set<String> nodes, Set<String> lifted) implements Action {}

  /** May be lost, if the agent's link is down. */
  record Send(String container, Message.Orders orders) implements Action {}

  /** Ask an agent for its task's threads. */
  record Dump(String container) implements Action {}

  /** Make a staging folder for one try at a checkpoint or at the results. */
  record MakeFolder(long id, Purpose purpose) implements Action {
    /** What will be written in the folder. */
    public enum Purpose {
      CHECKPOINT,
      OUTPUT
    }
  }

  /**
   * Make a staged checkpoint the newest, then prune the oldest.
   *
   * @param position what the servers had applied; null for a user's program
   * @param base for an increment, the checkpoint that it adds to
   * @param uses the checkpoints, by name, that hold some of a program's folder
   * @param best the checkpoint of the best epoch so far, which must not be pruned
   */
  record Commit(
      long id,
      String folder,
      long step,
      @Nullable TrainingPosition position,
      List<StoredFile> parts,
      @Nullable String base,
      List<String> uses,
      @Nullable String best)
      implements Action {}

  /** Remove a staged checkpoint. */
  record Discard(String folder) implements Action {}

  /** Rename a damaged checkpoint out of the way. */
  record SetAside(String checkpoint) implements Action {}

  /**
   * Write this snapshot for the next master. An older one that is not yet written may be skipped.
   */
  record Save(MasterSnapshot snapshot) implements Action {}

  /** Write a decision, with its reason, in the master's log. */
  record Log(String message) implements Action {}

  /** Publish the results and end the application. Nothing follows. */
  record Finish(JobOutcome outcome) implements Action {}
}
