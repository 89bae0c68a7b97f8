package io.weft.engine.rounds;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Duty;
import io.weft.core.control.LaneCensus;
import io.weft.core.net.Link;
import io.weft.engine.rows.Activity;
import io.weft.engine.rows.Workshop;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps a worker joined to the hub for as long as its orders stand. On the worker's thread. */
public final class HubLink implements Activity, Link.Listener {
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(200);

  /** The work that is done over the link. */
  public interface User extends Activity {
    void onNote(Link hub, Note note, byte[] bytes);
  }

  private final Workshop shop;
  private final Duty.Train duty;
  private final long term;
  private final User user;
  private @Nullable Link link;
  private long closedAt;

  private HubLink(Workshop shop, Duty.Train duty, long term, User user) {
    this.shop = shop;
    this.duty = duty;
    this.term = term;
    this.user = user;
  }

  public static Activity open(Workshop shop, Duty.Train duty, long term, User user) {
    HubLink opened = new HubLink(shop, duty, term, user);
    // A healthy hub can be reached at once, so a worker that cannot counts as stuck.
    shop.vitals().begin();
    opened.dial();
    return opened;
  }

  @Override
  public void onTick() {
    if (link == null && shop.vitals().nowMillis() - closedAt >= REDIAL_PAUSE.toMillis()) {
      dial();
    }
    user.onTick();
  }

  @Override
  public void close() {
    Link old = link;
    link = null;
    if (old != null) {
      old.close();
    }
    user.close();
    shop.vitals().rest();
  }

  @Override
  public void onOpen(Link opened) {
    if (opened.equals(link)) {
      shop.vitals().rest();
      new Note.Join(
              duty.servers().generation(),
              term,
              duty.lanes().stream().map(LaneCensus::lane).toList(),
              duty.lanes().stream().mapToLong(LaneCensus::trainingRows).sum(),
              shop.vitals().address())
          .sendOn(opened, new byte[0]);
    }
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {
    if (from.equals(link)) {
      Note.Received received = Note.read(frame);
      user.onNote(from, received.note(), received.bytes());
    }
  }

  @Override
  public void onClose(Link closed) {
    if (closed.equals(link)) {
      link = null;
      closedAt = shop.vitals().nowMillis();
    }
  }

  private void dial() {
    link = shop.dialer().dial(duty.servers().addresses().get(0), this);
  }
}
