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
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.Parameters;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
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

  /** How some keys go to the servers, and the handle under which those know them, if any. */
  private record Route(KeyRouting routing, int handle) {
    boolean hasHandle() {
      return handle != WireFormat.NO_HANDLE;
    }
  }

  private final long generation;
  private final long term;
  private final int[] lanes;
  private final Listener listener;
  private final List<Link> links = new ArrayList<>();
  private final ObjectPool<KeyRouting> routings;
  private final ArrayDeque<Exchange> exchanges = new ArrayDeque<>();

  /** The pulls whose keys every server has kept for a push. */
  private final IdentityHashMap<GroupKeys, Route> answered = new IdentityHashMap<>();

  private final BitSet handlesInUse = new BitSet();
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
   * <p>A gradient that has the very {@link GroupKeys} of an answered pull is sent without its keys.
   *
   * @param pulls each holds keys, and is filled with their weights. All get the dense tables of the
   *     first
   * @param step the sync step that the weights are for, or {@link WireFormat#LATEST}
   */
  public void exchange(List<BatchGradient> pushes, List<Parameters> pulls, long step) {
    List<Route> pushed = pushes.stream().map(push -> routeOf(push.gradient().allKeys())).toList();
    // A server reads a frame's pushes before its pulls, so a pull may take a push's handle.
    pushed.forEach(this::freeHandle);
    List<Route> pulled = new ArrayList<>();
    for (Parameters pull : pulls) {
      pull.useDenseTablesOf(pulls.get(0)).fit();
      discard(answered.remove(pull.allKeys()));
      pulled.add(new Route(routings.take().sort(pull.allKeys()), takeHandle(step)));
    }
    Exchange exchange = new Exchange(pulls, pulled);
    exchanges.add(exchange);
    for (int server = 0; server < links.size(); server++) {
      send(server, exchange, step, pushes, pushed);
    }
    pushed.forEach(route -> routings.give(route.routing()));
  }

  /** For each claimed lane, the first batch that no server had applied when the session began. */
  public long[] furthest() {
    return furthest.clone();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      links.forEach(Link::close);
    }
  }

  private Route routeOf(GroupKeys pushed) {
    Route known = answered.remove(pushed);
    if (known != null && known.routing().isCurrent()) {
      return known;
    }
    discard(known);
    return new Route(routings.take().sort(pushed), WireFormat.NO_HANDLE);
  }

  private int takeHandle(long step) {
    int handle = handlesInUse.nextClearBit(0);
    if (step == WireFormat.AS_SAVED || handle >= WireFormat.handlesFor(lanes.length)) {
      return WireFormat.NO_HANDLE;
    }
    handlesInUse.set(handle);
    return handle;
  }

  private void freeHandle(Route route) {
    if (route.hasHandle()) {
      handlesInUse.clear(route.handle());
    }
  }

  private void discard(@Nullable Route route) {
    if (route != null) {
      freeHandle(route);
      routings.give(route.routing());
    }
  }

  private void send(
      int server, Exchange exchange, long step, List<BatchGradient> pushes, List<Route> pushed) {
    long bytes = WireFormat.REQUEST_HEADER_BYTES + 3 * Long.BYTES + 2 * Integer.BYTES;
    for (Route route : pushed) {
      bytes +=
          WireFormat.GRADIENT_HEADER_BYTES
              + route.routing().keyBytes(server, route.hasHandle())
              + route.routing().valueBytes(server);
    }
    for (Route route : exchange.routes) {
      bytes += Integer.BYTES + route.routing().keyBytes(server, false);
    }
    WireFormat.send(
        links.get(server),
        bytes,
        out -> {
          header(out, WireFormat.EXCHANGE).putLong(exchange.id).putLong(step).putLong(stepsKnown);
          out.putInt(pushes.size());
          for (int i = 0; i < pushes.size(); i++) {
            BatchGradient push = pushes.get(i);
            Route route = pushed.get(i);
            out.putInt(push.lane()).putInt(push.span());
            out.putLong(push.batch()).putLong(push.rows()).putDouble(push.loss());
            route.routing().putKeys(out.putInt(route.handle()), server, route.hasHandle());
            route.routing().putValues(out, server, push.gradient());
          }
          out.putInt(exchange.routes.size());
          for (Route route : exchange.routes) {
            route.routing().putKeys(out.putInt(route.handle()), server, false);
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
        FloatBuffer floats = in.asFloatBuffer();
        for (int i = 0; i < exchange.pulls.size(); i++) {
          exchange.routes.get(i).routing().getValues(floats, server, i == 0, exchange.pulls.get(i));
        }
        exchange.due--;
      }
    }
    while (!closed && !exchanges.isEmpty() && exchanges.getFirst().due == 0) {
      Exchange done = exchanges.removeFirst();
      for (int i = 0; i < done.pulls.size(); i++) {
        Route route = done.routes.get(i);
        discard(route.hasHandle() ? answered.put(done.pulls.get(i).allKeys(), route) : route);
      }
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
    final List<Parameters> pulls;
    final List<Route> routes;

    /** The servers that have not answered. */
    int due = links.size();

    Exchange(List<Parameters> pulls, List<Route> routes) {
      this.pulls = pulls;
      this.routes = routes;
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
