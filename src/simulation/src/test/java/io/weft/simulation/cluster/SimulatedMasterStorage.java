package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.settings.Options;
import java.io.IOException;

/** A master's writes, in order and on a thread of their own, as {@code MasterStorage} does them. */
public final class SimulatedMasterStorage {
  private interface Work {
    void run() throws IOException;
  }

  private final SimulatedMaster master;
  private final SimulatedHdfs hdfs;
  private final SimulatedThread thread;
  private MasterSnapshot unsaved;
  private Class<? extends Action> ignored;

  SimulatedMasterStorage(SimulatedMaster master) {
    this.master = master;
    this.hdfs = master.cluster.hdfs;
    this.thread = master.newThread();
  }

  /** The next such action hangs for ever, and holds no other up. */
  public void hangOnNext(Class<? extends Action> type) {
    ignored = type;
  }

  /** The file system answers nothing for this long. */
  public void stall(long time) {
    thread.execute(() -> thread.pause(time));
  }

  void perform(Action action) {
    if (action.getClass() == ignored) {
      ignored = null;
    } else if (action instanceof Action.MakeFolder make) {
      attempt(
          make.id(),
          () -> master.post(new Event.FolderMade(make.id(), hdfs.makeFolder(master, make))));
    } else if (action instanceof Action.Commit commit) {
      attempt(
          commit.id(),
          () -> {
            master.post(new Event.Committed(commit.id(), hdfs.commit(master, commit)));
            int kept = master.application.settings.get(Options.CHECKPOINTS_KEPT);
            master.post(new Event.Pruned(hdfs.prune(master, kept, commit.best())));
          });
    } else if (action instanceof Action.Discard discard) {
      attempt(0, () -> hdfs.discard(master, discard.folder()));
    } else if (action instanceof Action.SetAside damaged) {
      attempt(0, () -> hdfs.setAside(master, damaged.checkpoint()));
    } else if (action instanceof Action.Save save) {
      boolean queued = unsaved != null;
      unsaved = save.snapshot();
      if (!queued) {
        attempt(0, this::saveSnapshot);
      }
    }
  }

  void close(Runnable then) {
    thread.execute(
        () -> {
          hdfs.close(master);
          then.run();
        });
  }

  private void saveSnapshot() throws IOException {
    MasterSnapshot snapshot = unsaved;
    unsaved = null;
    hdfs.save(master, snapshot);
  }

  private void attempt(long id, Work work) {
    thread.execute(
        () -> {
          thread.pause(master.cluster.diskDelay());
          thread.emit(
              () -> {
                try {
                  work.run();
                } catch (IOException e) {
                  master.post(new Event.StorageFailed(id, e.toString()));
                }
              });
        });
  }
}
