package io.weft.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.Test;

/** Both ends of a link hear of a large frame while it moves. */
public class LinkProgressTest {
  /** Far more than the kernel buffers, so that it takes many reads and writes. */
  private static final int BYTES = 64 << 20;

  @Test(timeout = 120_000)
  public void progressComesBeforeTheFrameIsWhole() throws IOException {
    JobSecret secret = JobSecret.random();
    End receiver = new End();
    End sender = new End();
    try (Transport there = new Transport("there", secret, receiver.steps::completeExceptionally);
        Transport here = new Transport("here", secret, sender.steps::completeExceptionally)) {
      here.dial(there.listen(Ports.any("localhost"), receiver), sender);
      Link link = sender.opened.join();

      link.send(link.frame(BYTES).writeZero(BYTES));
      assertThat(receiver.steps.join()).isGreaterThan(2);

      Link back = receiver.opened.join();
      back.send(back.frame(0));
      assertThat(sender.steps.join()).isGreaterThan(2);
    }
  }

  private static final class End implements Link.Listener {
    final CompletableFuture<Link> opened = new CompletableFuture<>();

    /** How often it had heard of progress when its first frame came. */
    final CompletableFuture<Integer> steps = new CompletableFuture<>();

    private int count;

    @Override
    public void onOpen(Link link) {
      opened.complete(link);
    }

    @Override
    public void onProgress(Link link) {
      count++;
    }

    @Override
    public void onFrame(Link link, ByteBuf frame) {
      steps.complete(count);
    }
  }
}
