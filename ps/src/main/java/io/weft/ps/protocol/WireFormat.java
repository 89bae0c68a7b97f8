package io.weft.ps.protocol;

import io.netty.buffer.ByteBuf;
import io.weft.core.FatalException;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.net.Transport;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * The frames between workers and servers, all little-endian. A request starts with its type, the
 * generation and the worker's term; a reply with its type. An empty frame is one of the {@link
 * io.weft.core.net.Pings}.
 *
 * <pre>
 * CLAIM     n, n lanes
 * CLAIMED   updates, n cursors
 * EXCHANGE  id, step to read (or LATEST, or AS_SAVED), steps known,
 *           n, n pushes (lane, span, batch, rows, loss, handle, each group's keys, each table's floats),
 *           n, n pulls (handle, each group's keys)
 * WEIGHTS   id, decisions, for each pull each table's floats; the dense tables only for the first
 * DECIDED   decisions; not answered
 * REFUSED   nothing; the worker must claim again
 * </pre>
 *
 * <p>A group's keys are their count and then the keys. A server keeps a pull's keys under its
 * handle, for that link. A push that names a handle uses it up, and gives only the keys' counts.
 */
public final class WireFormat {
  public static final byte CLAIM = 1;
  public static final byte CLAIMED = 2;
  public static final byte EXCHANGE = 3;
  public static final byte WEIGHTS = 4;
  public static final byte DECIDED = 5;
  public static final byte REFUSED = 6;

  public static final int REQUEST_HEADER_BYTES = 1 + 2 * Long.BYTES;
  public static final int GRADIENT_HEADER_BYTES = 3 * Integer.BYTES + 3 * Long.BYTES;

  /** In a pull, says that no push will follow. In a push, says that its keys follow. */
  public static final int NO_HANDLE = -1;

  /** In place of a sync step's number, asks for the newest weights. */
  public static final long LATEST = -1;

  /** Asks for the newest weights as a saved model has them: a key that was never updated has 0. */
  public static final long AS_SAVED = -2;

  /** In quorum mode, the lanes that the first server chose for one step. */
  public record Decision(long step, BitSet lanes) {}

  private WireFormat() {}

  /** The handles of a worker with so many lanes are below this: enough for two rounds. */
  public static int handlesFor(int lanes) {
    return 2 * lanes;
  }

  /** Throws {@link MalformedFrameException} if the frame is shorter than its reader expects. */
  public static void read(ByteBuf frame, Consumer<ByteBuffer> reader) {
    try {
      reader.accept(frame.nioBuffer().order(ByteOrder.LITTLE_ENDIAN));
    } catch (BufferUnderflowException e) {
      throw new MalformedFrameException(e);
    }
  }

  /**
   * Reads the number of items that follow, and refuses a number that the rest of the frame could
   * not hold, so that it is safe to allocate for them.
   */
  public static int getCount(ByteBuffer in, int leastBytesEach) {
    int count = in.getInt();
    MalformedFrameException.require(
        count >= 0 && count <= in.remaining() / leastBytesEach, "count");
    return count;
  }

  /** Sends a frame of at most {@code bytes}, which {@code content} writes straight into. */
  public static void send(Link link, long bytes, Consumer<ByteBuffer> content) {
    if (bytes > Transport.MAX_FRAME_BYTES - Integer.BYTES) {
      throw new FatalException(
          "One batch has over 1 GB of weights on one server. Lower --batch-size or raise"
              + " --servers.");
    }
    ByteBuf frame = link.frame((int) bytes);
    ByteBuffer out =
        frame.nioBuffer(frame.writerIndex(), (int) bytes).order(ByteOrder.LITTLE_ENDIAN);
    content.accept(out);
    link.send(frame.writerIndex(frame.writerIndex() + out.position()));
  }

  public static void skip(ByteBuffer buffer, int bytes) {
    buffer.position(buffer.position() + bytes);
  }

  public static int bytesOf(List<Decision> decisions) {
    int bytes = Integer.BYTES;
    for (Decision decision : decisions) {
      bytes += Long.BYTES + Integer.BYTES + (decision.lanes().length() + 7) / 8;
    }
    return bytes;
  }

  public static void putDecisions(ByteBuffer out, List<Decision> decisions) {
    out.putInt(decisions.size());
    for (Decision decision : decisions) {
      byte[] lanes = decision.lanes().toByteArray();
      out.putLong(decision.step()).putInt(lanes.length).put(lanes);
    }
  }

  public static List<Decision> getDecisions(ByteBuffer in) {
    List<Decision> decisions = new ArrayList<>();
    for (int count = getCount(in, Long.BYTES); count > 0; count--) {
      long step = in.getLong();
      int bytes = getCount(in, 1);
      decisions.add(new Decision(step, BitSet.valueOf(in.slice(in.position(), bytes))));
      skip(in, bytes);
    }
    return decisions;
  }
}
