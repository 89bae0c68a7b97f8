package io.weft.ps;

import io.netty.buffer.ByteBuf;
import io.weft.core.FatalException;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.net.Transport;
import io.weft.ps.QuorumStepper.Decision;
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
 * Pings}.
 *
 * <pre>
 * CLAIM     n, n lanes
 * CLAIMED   updates, n cursors
 * EXCHANGE  id, step to read (or LATEST, or AS_SAVED), steps known,
 *           n, n of (lane, span, batch, rows, loss, keys, each table's floats),
 *           whether it pulls, keys
 * WEIGHTS   id, decisions, each table's floats if it pulled
 * DECIDED   decisions; not answered
 * REFUSED   nothing; the worker must claim again
 * </pre>
 */
final class Wire {
  static final byte CLAIM = 1;
  static final byte CLAIMED = 2;
  static final byte EXCHANGE = 3;
  static final byte WEIGHTS = 4;
  static final byte DECIDED = 5;
  static final byte REFUSED = 6;

  static final int REQUEST_HEADER_BYTES = 1 + 2 * Long.BYTES;
  static final int CONTRIBUTION_HEADER_BYTES = 2 * Integer.BYTES + 3 * Long.BYTES;

  private Wire() {}

  /** Throws {@link MalformedFrameException} if the frame is shorter than its reader expects. */
  static void read(ByteBuf frame, Consumer<ByteBuffer> reader) {
    try {
      reader.accept(frame.nioBuffer().order(ByteOrder.LITTLE_ENDIAN));
    } catch (BufferUnderflowException e) {
      throw new MalformedFrameException(e);
    }
  }

  /** Reads the number of items that follow, before anything is allocated for them. */
  static int getCount(ByteBuffer in, int leastBytesEach) {
    int count = in.getInt();
    MalformedFrameException.require(
        count >= 0 && count <= in.remaining() / leastBytesEach, "count");
    return count;
  }

  /** Sends a frame of at most {@code bytes}, which {@code content} writes straight into. */
  static void send(Link link, long bytes, Consumer<ByteBuffer> content) {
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

  static void skip(ByteBuffer buffer, int bytes) {
    buffer.position(buffer.position() + bytes);
  }

  static int bytesOf(List<Decision> decisions) {
    int bytes = Integer.BYTES;
    for (Decision decision : decisions) {
      bytes += Long.BYTES + Integer.BYTES + (decision.lanes().length() + 7) / 8;
    }
    return bytes;
  }

  static void putDecisions(ByteBuffer out, List<Decision> decisions) {
    out.putInt(decisions.size());
    for (Decision decision : decisions) {
      byte[] lanes = decision.lanes().toByteArray();
      out.putLong(decision.step()).putInt(lanes.length).put(lanes);
    }
  }

  static List<Decision> getDecisions(ByteBuffer in) {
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
