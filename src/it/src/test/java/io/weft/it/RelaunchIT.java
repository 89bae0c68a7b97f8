package io.weft.it;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import org.junit.Rule;
import org.junit.Test;

/** The two JVMs of {@code yarn jar} behave as one process. */
public class RelaunchIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aTermToTheFirstKillsTheJobAndGivesTheSecondsExitCode() {
    Child client = submit();
    Job job = jobOf(client);

    Processes.signal("TERM", client.handle());

    assertThat(client.result().expect(3).summary().state()).isEqualTo("KILLED");
    Workspace.assertNoProcessIsLeft(job);
  }

  @Test
  public void theSecondEndsWithAKilledFirstAndTheJobRunsOn() {
    Child client = submit();
    Job job = jobOf(client);
    ProcessHandle second = client.handle().children().findAny().orElseThrow();
    assertThat(second.info().arguments().orElseThrow())
        .as("no option is shown")
        .contains("submit")
        .noneMatch(word -> word.startsWith("-D"));

    client.handle().destroyForcibly();

    await("the second JVM's end").until(() -> Processes.environment(second.pid()).size() <= 1);
    job.await("the job to run", Status::isRunning);
  }

  private Child submit() {
    return workspace.yarnJar(workspace.script("sleep 600").with("--workers 1").words());
  }

  private Job jobOf(Child client) {
    return workspace.adopt(
        new Job(workspace.cluster(), client.application(), workspace.script("").output()));
  }
}
