package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Jobs with {@code --ports} ranges that are just large enough, or too small. */
public class PortsIT {
  private static final int MASTER_PORTS = 2;

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void everyListenerOfAJobLiesInsideTheRange() {
    // The master's, one for each of the three agents, and the server's.
    List<Integer> range = freeRange(MASTER_PORTS + 3 + 1);
    Job job =
        workspace.startHeldBack(
            within(range, workspace.controlled().with("--workers 2 --servers 1")));
    job.await("training", Status::isWhole);

    assertThat(range).noneMatch(PortsIT::isFree);
    workspace.letFinish(job);
  }

  @Test
  public void anAgentThatFindsNoPortNamesTheNodeAndTheRange() {
    assertFailsByName(freeRange(MASTER_PORTS), workspace.logistic());
  }

  @Test
  public void aProgramThatFindsNoPortNamesTheNodeAndTheRange() {
    assertFailsByName(freeRange(MASTER_PORTS + 1), workspace.script("true"));
  }

  private void assertFailsByName(List<Integer> range, Submission submission) {
    Job job = workspace.start(within(range, submission.with("--workers 1 --max-restarts 0")));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("found no free port", "--ports " + spelled(range) + " is in use on localhost");
  }

  private static Submission within(List<Integer> range, Submission submission) {
    return submission.with("--ports", spelled(range));
  }

  private static String spelled(List<Integer> range) {
    return range.get(0) + "-" + range.get(range.size() - 1);
  }

  /** Below the ports that the kernel hands out by itself. */
  private static List<Integer> freeRange(int size) {
    return ThreadLocalRandom.current()
        .ints(20_000, 29_000)
        .mapToObj(from -> IntStream.range(from, from + size).boxed().toList())
        .filter(range -> range.stream().allMatch(PortsIT::isFree))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
