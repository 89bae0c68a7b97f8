package io.weft.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.MemoryLinks;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** Links on which no whole frame arrives, to servers that accept new connections. */
public class SlowLinkTest {
  private final Link.Listener mute = (link, frame) -> {};
  private final MemoryLinks links = new MemoryLinks(mute);
  private final List<Link.Listener> dialled = new ArrayList<>();
  private final List<Link> closed = new ArrayList<>();
  private long nanos;
  private final LinkMonitor monitor =
      new LinkMonitor(
          (address, listener) -> {
            dialled.add(listener);
            return links.dial(address, listener);
          },
          new ProgressMonitor(() -> nanos));

  @Test
  public void aLinkThatMovesBytesIsKept() {
    Link link = dial(0);

    pass(600, () -> dialled.get(0).onProgress(link));

    assertThat(closed).isEmpty();
  }

  @Test
  public void oneRedialGivesTheLinksToEveryServerLonger() {
    Link first = dial(0);
    pass(16, () -> {});
    assertThat(closed).containsExactly(first);

    Link second = dial(1);
    pass(24, () -> {});
    assertThat(closed).containsExactly(first);
    pass(8, () -> {});
    assertThat(closed).containsExactly(first, second);
  }

  private Link dial(int server) {
    return monitor.dial(
        new Address("there", server),
        new Link.Listener() {
          @Override
          public void onFrame(Link link, ByteBuf frame) {}

          @Override
          public void onClose(Link link) {
            closed.add(link);
          }
        });
  }

  private void pass(int seconds, Runnable eachTick) {
    for (int tick = 0; tick < 2 * seconds; tick++) {
      links.deliver();
      eachTick.run();
      nanos += 500_000_000;
      monitor.onTick();
    }
  }
}
