package io.weft.engine.boost;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.SilentLink;
import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.worker.LinkMonitor;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.Test;

/** A worker whose every connection to its peer is refused. */
public class PeerLinksTest {
  private static final Address SELF = new Address("node0", 7000);
  private static final Address PEER = new Address("node1", 7000);

  private long nanos;
  private final ProgressMonitor progress = new ProgressMonitor(() -> nanos);
  private final Queue<Runnable> refusals = new ArrayDeque<>();
  private final LinkMonitor monitor = new LinkMonitor(this::dial, progress);
  private final PeerLinks peers = new PeerLinks(monitor, progress);

  @Test
  public void thePeerIsReportedAcrossGroupsUntilItIsInNone() {
    progress.setAddress(SELF);

    peers.connectTo(List.of(SELF, PEER));
    assertThat(silenceAfter(5)).containsExactly(new SilentLink(PEER, 5000, false));

    peers.connectTo(List.of(PEER, SELF));
    assertThat(silenceAfter(5)).containsExactly(new SilentLink(PEER, 10_000, false));

    peers.connectTo(List.of(SELF));
    assertThat(silenceAfter(5)).isEmpty();
  }

  private Link dial(Address address, Link.Listener listener) {
    Link link = new MuteLink("", address.host());
    refusals.add(() -> listener.onClose(link));
    return link;
  }

  private List<SilentLink> silenceAfter(int seconds) {
    for (int tick = 0; tick < 20 * seconds; tick++) {
      while (!refusals.isEmpty()) {
        refusals.remove().run();
      }
      nanos += 50_000_000;
      monitor.onTick();
      peers.onTick();
    }
    return progress.heartbeat(1, null).silentLinks();
  }
}
