package io.weft.simulation.cluster;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.Json;
import io.weft.core.control.Message;
import io.weft.core.net.Address;
import io.weft.core.net.Link;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * One end of a connection, which delivers in order or closes. Between workers and servers it
 * carries the real frames; on control links it carries {@link Message}s as they are.
 */
public final class SimulatedSocket implements Link {
  private static final long HANDSHAKE_DEADLINE = 20_000;

  /** Hears of a socket's life, on its owner's thread. */
  public interface Receiver {
    default void onOpen(SimulatedSocket socket) {}

    void onPayload(SimulatedSocket socket, Object payload);

    void onClose(SimulatedSocket socket);

    static Receiver of(Link.Listener listener) {
      return new Receiver() {
        @Override
        public void onOpen(SimulatedSocket socket) {
          listener.onOpen(socket);
        }

        @Override
        public void onPayload(SimulatedSocket socket, Object payload) {
          listener.onFrame(socket, (ByteBuf) payload);
        }

        @Override
        public void onClose(SimulatedSocket socket) {
          listener.onClose(socket);
        }
      };
    }
  }

  private enum Signal {
    ACCEPTED,
    CLOSED
  }

  private final SimulatedCluster cluster;
  private final Node node;
  private final Address called;
  private final boolean dials;
  private final Deque<Object> inFlight = new ArrayDeque<>();
  private SimulatedSocket peer;
  private SimulatedThread thread;
  private Receiver receiver;
  private boolean open;
  private boolean closed;
  private boolean severed;
  private long lastArrival;
  private Consumer<ByteBuf> tap = frame -> {};

  private SimulatedSocket(SimulatedCluster cluster, Node node, Address called, boolean dials) {
    this.called = called;
    this.dials = dials;
    this.cluster = cluster;
    this.node = node;
  }

  public static SimulatedSocket dial(SimulatedThread thread, Address address, Receiver receiver) {
    SimulatedCluster cluster = thread.owner().cluster;
    SimulatedSocket near = new SimulatedSocket(cluster, thread.owner().node, address, true);
    near.bind(thread, receiver);
    near.peer = new SimulatedSocket(cluster, cluster.node(address.host()), address, false);
    near.peer.peer = near;
    thread.emit(() -> near.transmit(address));
    thread.after(
        HANDSHAKE_DEADLINE,
        () -> {
          if (!near.open) {
            near.shut();
          }
        });
    return near;
  }

  /** The process at the other end; null until it has accepted. */
  public SimulatedProcess caller() {
    return peer.thread == null ? null : peer.thread.owner();
  }

  public boolean isSevered() {
    return severed;
  }

  /** Shows each frame to {@code listener} in the very call that sends it. */
  public void tap(Consumer<ByteBuf> listener) {
    tap = listener;
  }

  @Override
  public String localAddress() {
    return "127.0.0.1";
  }

  @Override
  public String remoteAddress() {
    return "127.0.0.1";
  }

  @Override
  public ByteBuf frame(int expectedBytes) {
    return Unpooled.wrappedBuffer(new byte[expectedBytes]).clear();
  }

  @Override
  public void send(ByteBuf frame) {
    tap.accept(frame);
    thread.emit(
        () -> {
          transmit(frame);
          thread.owner().onSent();
        });
  }

  void send(Message message) {
    Message copy =
        cluster.config.encodesMessages
            ? Json.read(Json.write(message, Message.class), Message.class)
            : message;
    thread.emit(() -> transmit(copy));
  }

  @Override
  public void close() {
    thread.emit(this::shut);
  }

  /** Closes this end now. What it has sent still arrives. */
  void shut() {
    if (!closed) {
      transmit(Signal.CLOSED);
      closed = true;
      thread.owner().sockets.remove(this);
      // A timer may hold the socket for long, and should not hold a worker's batches with it.
      Receiver last = receiver;
      receiver = null;
      thread.execute(() -> last.onClose(this));
    }
  }

  /** Holds up whatever this end sends from now on. */
  public void lag(long time) {
    lastArrival = Math.max(lastArrival, cluster.now() + time);
  }

  /** Loses everything from now on, in both directions, and tells neither end. */
  public void sever() {
    severed = true;
    peer.severed = true;
  }

  /** Loses what is on the way. Each end hears of it in its own time. */
  public void reset() {
    sever();
    cluster.scheduler.after(cluster.network.delay(), this::shut);
    if (peer.thread != null) {
      cluster.scheduler.after(cluster.network.delay(), peer::shut);
    }
  }

  private void bind(SimulatedThread ownStrand, Receiver ownReceiver) {
    thread = ownStrand;
    receiver = ownReceiver;
    thread.owner().sockets.add(this);
  }

  private void transmit(Object payload) {
    if (!closed) {
      inFlight.add(payload);
      lastArrival = Math.max(lastArrival, cluster.now() + cluster.network.delay());
      cluster.scheduler.after(lastArrival - cluster.now(), this::deliverOldest);
    }
  }

  private void deliverOldest() {
    if (severed) {
      return;
    }
    if (!cluster.network.connects(node, peer.node)
        || cluster.network.drops(
            dials ? node : peer.node, called, dials, inFlight.peek() instanceof Address)) {
      cluster.network.retryLater(this::deliverOldest);
      return;
    }
    Object payload = inFlight.remove();
    if (payload instanceof Address address) {
      peer.accept(cluster.network.at(address));
    } else if (peer.thread != null) {
      peer.thread.offer(() -> peer.receive(payload));
    }
  }

  private void accept(SimulatedNetwork.Port port) {
    // Another application's process does not know the secret.
    if (port == null || port.thread().owner().application != caller().application) {
      transmit(Signal.CLOSED);
      return;
    }
    bind(port.thread(), port.receiver());
    thread.offer(
        () -> {
          transmit(Signal.ACCEPTED);
          receive(Signal.ACCEPTED);
        });
  }

  private void receive(Object payload) {
    if (closed) {
      return;
    }
    if (payload == Signal.CLOSED) {
      shut();
    } else if (payload == Signal.ACCEPTED) {
      open = true;
      receiver.onOpen(this);
    } else {
      receiver.onPayload(this, payload);
    }
  }
}
