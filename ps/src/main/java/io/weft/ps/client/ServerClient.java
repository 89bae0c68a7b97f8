package io.weft.ps.client;

import io.netty.buffer.ByteBuf;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import io.weft.core.task.ObjectPool;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.protocol.WireFormat.Decision;
import io.weft.ps.table.Parameters;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's session with every server: it connects, claims its lanes, and then exchanges gradients
 * for weights. After a closed link or a refusal the session is over, and the worker starts another,
 * which finds out where each lane stands. Called on the dialer's thread.
 */
public final class ServerClient implements AutoCloseable {

  /** Hears how the session goes. */
  public interface Listener {
    /** For each claimed lane, the first batch that some server has not applied. */
    void onClaimed(long[] cursors);

    /** The oldest exchange is done: its gradients are applied and its weights are filled in. */
    void onExchanged();

    /** A link closed or a server refused. The session has closed itself. */
    void onBroken(String why);
  }

  private final long generation;
  private final long term;
  private final int[] lanes;
  private final Listener listener;
  private final List<Link> links = new ArrayList<>();
  private final ObjectPool<KeyRouting> routings;
  private final ArrayDeque<Exchange> exchanges = new ArrayDeque<>();
  private final long[] cursors;
  private final long[] furthest;
  private int claimsDue;
  private long nextId;
  private boolean closed;

  /** In quorum mode, how many steps' {@link Decision}s every server has been told. */
  private long stepsKnown = Long.MAX_VALUE;

  /** Starts connecting. With no lanes the session can only read. */
  public ServerClient(
      Dialer dialer,
      Assignment.Servers servers,
      List<Table> tables,
      long term,
      int[] lanes,
      Listener listener) {
    this.generation = servers.generation();
    this.term = term;
    this.lanes = lanes.clone();
    this.listener = listener;
    int count = servers.addresses().size();
    routings = new ObjectPool<>(() -> new KeyRouting(tables, count));
    cursors = new long[lanes.length];
    furthest = new long[lanes.length];
    Arrays.fill(cursors, Long.MAX_VALUE);
    claimsDue = count;
    for (int server = 0; server < count; server++) {
      links.add(dialer.dial(servers.addresses().get(server), new Replies(server)));
    }
  }

  /**
   * Sends each server one frame, with its share of the gradients and of the keys to read once those
   * are applied. The gradients may be reused as soon as this returns.
   *
   * @param pull holds the keys, and is filled with the weights; null to read nothing
   * @param step the sync step that the weights are for, or {@link WireFormat#LATEST}
   */
  public void exchange(List<BatchGradient> pushes, @Nullable Parameters pull, long step) {
    List<KeyRouting> routes = new ArrayList<>(pushes.size());
    pushes.forEach(push -> routes.add(routings.take().sort(push.gradient())));
    Exchange exchange = new Exchange(pull);
    if (pull != null) {
      pull.fit();
      exchange.route.sort(pull);
    }
    exchanges.add(exchange);
    for (int server = 0; server < links.size(); server++) {
      send(server, exchange, step, pushes, routes);
    }
    routes.forEach(routings::give);
  }

  /**
   * For the claimed lane at this index, the first batch that no server had applied when the session
   * began.
   */
  public long furthest(int index) {
    return furthest[index];
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      links.forEach(Link::close);
    }
  }

  private void send(
      int server,
      Exchange exchange,
      long step,
      List<BatchGradient> pushes,
      List<KeyRouting> routes) {
    Parameters pull = exchange.pull;
    long bytes = WireFormat.REQUEST_HEADER_BYTES + 3 * Long.BYTES + Integer.BYTES + 1;
    for (KeyRouting route : routes) {
      bytes += WireFormat.GRADIENT_HEADER_BYTES + route.keyBytes(server) + route.valueBytes(server);
    }
    WireFormat.send(
        links.get(server),
        bytes + (pull == null ? 0 : exchange.route.keyBytes(server)),
        out -> {
          header(out, WireFormat.EXCHANGE).putLong(exchange.id).putLong(step).putLong(stepsKnown);
          out.putInt(pushes.size());
          for (int i = 0; i < pushes.size(); i++) {
            BatchGradient push = pushes.get(i);
            out.putInt(push.lane()).putInt(push.span());
            out.putLong(push.batch()).putLong(push.rows()).putDouble(push.loss());
            routes.get(i).putKeys(out, server, push.gradient());
            routes.get(i).putValues(out, server, push.gradient());
          }
          out.put((byte) (pull == null ? 0 : 1));
          if (pull != null) {
            exchange.route.putKeys(out, server, pull);
          }
        });
  }

  private ByteBuffer header(ByteBuffer out, byte type) {
    return out.put(type).putLong(generation).putLong(term);
  }

  private void onClaimed(ByteBuffer in) {
    stepsKnown = Math.min(stepsKnown, in.getLong());
    for (int i = 0; i < cursors.length; i++) {
      long cursor = in.getLong();
      cursors[i] = Math.min(cursors[i], cursor);
      furthest[i] = Math.max(furthest[i], cursor);
    }
    if (--claimsDue == 0) {
      listener.onClaimed(cursors.clone());
    }
  }

  private void onWeights(int server, ByteBuffer in) {
    long id = in.getLong();
    passOn(WireFormat.getDecisions(in));
    for (Exchange exchange : exchanges) {
      if (exchange.id == id) {
        if (exchange.pull != null) {
          exchange.route.getValues(in, server, exchange.pull);
        }
        exchange.due--;
      }
    }
    while (!closed && !exchanges.isEmpty() && exchanges.getFirst().due == 0) {
      routings.give(exchanges.removeFirst().route);
      listener.onExchanged();
    }
  }

  private void passOn(List<Decision> decisions) {
    if (decisions.isEmpty()) {
      return;
    }
    stepsKnown = decisions.get(decisions.size() - 1).step() + 1;
    for (Link link : links.subList(1, links.size())) {
      WireFormat.send(
          link,
          (long) WireFormat.REQUEST_HEADER_BYTES + WireFormat.bytesOf(decisions),
          out -> WireFormat.putDecisions(header(out, WireFormat.DECIDED), decisions));
    }
  }

  private void breakOff(String why) {
    if (!closed) {
      close();
      listener.onBroken(why);
    }
  }

  private final class Exchange {
    final long id = nextId++;
    final KeyRouting route = routings.take();
    final @Nullable Parameters pull;

    /** The servers that have not answered. */
    int due = links.size();

    Exchange(@Nullable Parameters pull) {
      this.pull = pull;
    }
  }

  private final class Replies implements Link.Listener {
    private final int server;

    Replies(int server) {
      this.server = server;
    }

    @Override
    public void onOpen(Link link) {
      WireFormat.send(
          link,
          WireFormat.REQUEST_HEADER_BYTES + (1L + lanes.length) * Integer.BYTES,
          out -> {
            header(out, WireFormat.CLAIM).putInt(lanes.length);
            Arrays.stream(lanes).forEach(out::putInt);
          });
    }

    @Override
    public void onFrame(Link link, ByteBuf frame) {
      if (closed) {
        return;
      }
      WireFormat.read(
          frame,
          in -> {
            switch (in.get()) {
              case WireFormat.CLAIMED -> onClaimed(in);
              case WireFormat.WEIGHTS -> onWeights(server, in);
              default -> breakOff("server " + server + " refused this worker");
            }
          });
    }

    @Override
    public void onClose(Link link) {
      breakOff("the link to server " + server + " closed, or did not open");
    }
  }
}
