package io.weft.am.coordinator.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.tasks.ThreeWorkers;
import io.weft.am.coordinator.tasks.WorkerCoupling;
import org.junit.Test;

/** The folder in which the result is written. */
public class OutputStagingFolderTest {
  private final ThreeWorkers job = new ThreeWorkers(WorkerCoupling.LOOSE);
  private final OutputStagingFolder folder = new OutputStagingFolder(job.context);

  /** An answer that nothing claims is discarded as a checkpoint's folder, which this is not. */
  @Test
  public void aFolderThatIsAbandonedWhileItIsBeingMadeIsStillClaimed() {
    folder.request();
    long id = job.take(Action.MakeFolder.class).get(0).id();

    folder.abandon();
    folder.request();

    assertThat(job.take(Action.MakeFolder.class)).isEmpty();
    assertThat(folder.record(new Event.FolderMade(id, "first"))).isTrue();
    assertThat(folder.path()).isEqualTo("first");
  }

  @Test
  public void aFolderThatATaskKnewIsNotUsedAgain() {
    folder.request();
    folder.record(new Event.FolderMade(job.take(Action.MakeFolder.class).get(0).id(), "first"));

    folder.abandon();
    folder.request();

    assertThat(folder.path()).isNull();
    assertThat(job.take(Action.MakeFolder.class)).hasSize(1);
  }
}
