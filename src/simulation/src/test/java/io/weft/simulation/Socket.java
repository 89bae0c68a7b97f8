package io.weft.simulation;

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
final class Socket implements Link {
  private static final long HANDSHAKE_DEADLINE = 20_000;

  /** Hears of a socket's life, on its owner's thread. */
  interface Receiver {
    default void onOpen(Socket socket) {}

    void onPayload(Socket socket, Object payload);

    void onClose(Socket socket);

    static Receiver of(Link.Listener listener) {
      return new Receiver() {
        @Override
        public void onOpen(Socket socket) {
          listener.onOpen(socket);
        }

        @Override
        public void onPayload(Socket socket, Object payload) {
          listener.onFrame(socket, (ByteBuf) payload);
        }

        @Override
        public void onClose(Socket socket) {
          listener.onClose(socket);
        }
      };
    }
  }

  private enum Signal {
    ACCEPTED,
    CLOSED
  }

  private final World world;
  private final Node node;
  private final Address called;
  private final boolean dials;
  private final Deque<Object> inFlight = new ArrayDeque<>();
  private Socket peer;
  private Strand strand;
  private Receiver receiver;
  private boolean open;
  private boolean closed;
  private boolean severed;
  private long lastArrival;
  private Consumer<ByteBuf> tap = frame -> {};

  private Socket(World world, Node node, Address called, boolean dials) {
    this.called = called;
    this.dials = dials;
    this.world = world;
    this.node = node;
  }

  static Socket dial(Strand strand, Address address, Receiver receiver) {
    World world = strand.owner().world;
    Socket near = new Socket(world, strand.owner().node, address, true);
    near.bind(strand, receiver);
    near.peer = new Socket(world, world.node(address.host()), address, false);
    near.peer.peer = near;
    strand.emit(() -> near.transmit(address));
    strand.after(
        HANDSHAKE_DEADLINE,
        () -> {
          if (!near.open) {
            near.shut();
          }
        });
    return near;
  }

  /** The process at the other end; null until it has accepted. */
  Program caller() {
    return peer.strand == null ? null : peer.strand.owner();
  }

  boolean isSevered() {
    return severed;
  }

  /** Shows each frame to {@code listener} in the very call that sends it. */
  void tap(Consumer<ByteBuf> listener) {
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
    strand.emit(
        () -> {
          transmit(frame);
          strand.owner().onSent();
        });
  }

  void send(Message message) {
    Message copy =
        world.plan.encodesMessages
            ? Json.read(Json.write(message, Message.class), Message.class)
            : message;
    strand.emit(() -> transmit(copy));
  }

  @Override
  public void close() {
    strand.emit(this::shut);
  }

  /** Closes this end now. What it has sent still arrives. */
  void shut() {
    if (!closed) {
      transmit(Signal.CLOSED);
      closed = true;
      strand.owner().sockets.remove(this);
      strand.execute(() -> receiver.onClose(this));
    }
  }

  /** Holds up whatever this end sends from now on. */
  void lag(long time) {
    lastArrival = Math.max(lastArrival, world.now() + time);
  }

  /** Loses everything from now on, in both directions, and tells neither end. */
  void sever() {
    severed = true;
    peer.severed = true;
  }

  /** Loses what is on the way. Each end hears of it in its own time. */
  void reset() {
    sever();
    world.scheduler.after(world.network.delay(), this::shut);
    if (peer.strand != null) {
      world.scheduler.after(world.network.delay(), peer::shut);
    }
  }

  private void bind(Strand ownStrand, Receiver ownReceiver) {
    strand = ownStrand;
    receiver = ownReceiver;
    strand.owner().sockets.add(this);
  }

  private void transmit(Object payload) {
    if (!closed) {
      inFlight.add(payload);
      lastArrival = Math.max(lastArrival, world.now() + world.network.delay());
      world.scheduler.after(lastArrival - world.now(), this::deliverOldest);
    }
  }

  private void deliverOldest() {
    if (severed) {
      return;
    }
    if (!world.network.connects(node, peer.node)
        || world.network.drops(
            dials ? node : peer.node, called, dials, inFlight.peek() instanceof Address)) {
      world.network.retryLater(this::deliverOldest);
      return;
    }
    Object payload = inFlight.remove();
    if (payload instanceof Address address) {
      peer.accept(world.network.at(address));
    } else if (peer.strand != null) {
      peer.strand.offer(() -> peer.receive(payload));
    }
  }

  private void accept(Network.Port port) {
    // Another application's process does not know the secret.
    if (port == null || port.strand().owner().application != caller().application) {
      transmit(Signal.CLOSED);
      return;
    }
    bind(port.strand(), port.receiver());
    strand.offer(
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
