package io.weft.simulation.job.gradient;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.ps.keys.Partitions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A worker's frame, read by the layout that {@code WireFormat} documents and not by the server's
 * code.
 *
 * @param lanes those claimed, or pushed to
 * @param batches for each lane pushed to, the batch
 */
public record ServerRequest(
    Type type, long generation, long term, List<Integer> lanes, List<Long> batches) {
  private static final byte REFUSED = 6;

  enum Type {
    CLAIM,
    EXCHANGE,
    DECIDED
  }

  public static boolean isRefusal(ByteBuf reply) {
    return reply.isReadable() && reply.getByte(0) == REFUSED;
  }

  /** The pushes' lengths depend on the server's share, so they are read only for its generation. */
  public static ServerRequest parse(ByteBuf frame, Assignment.Serve assignment) {
    return parse(frame, assignment, 1);
  }

  /** For a planted defect: a copy of the frame whose gradients count twice. */
  public static ByteBuf doubled(ByteBuf frame, Assignment.Serve assignment) {
    ByteBuf copy = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(frame));
    parse(copy, assignment, 2);
    return copy;
  }

  /** For a planted defect: a copy of the frame with another term. */
  public static ByteBuf withTerm(ByteBuf frame, long term) {
    return frame.copy().setLongLE(1 + Long.BYTES, term);
  }

  /** For a planted defect: a copy of the frame with another generation. */
  public static ByteBuf withGeneration(ByteBuf frame, long generation) {
    return frame.copy().setLongLE(1, generation);
  }

  /** Multiplies the gradients by {@code factor} in place. */
  private static ServerRequest parse(ByteBuf frame, Assignment.Serve assignment, int factor) {
    ByteBuffer in = frame.nioBuffer().order(ByteOrder.LITTLE_ENDIAN);
    Type type =
        switch (in.get()) {
          case 1 -> Type.CLAIM;
          case 3 -> Type.EXCHANGE;
          case 5 -> Type.DECIDED;
          default -> throw new AssertionError("A frame of no known type");
        };
    ServerRequest request =
        new ServerRequest(type, in.getLong(), in.getLong(), new ArrayList<>(), new ArrayList<>());
    if (type == Type.CLAIM) {
      for (int count = in.getInt(); count > 0; count--) {
        request.lanes.add(in.getInt());
      }
    } else if (type == Type.EXCHANGE
        && assignment != null
        && assignment.generation() == request.generation) {
      in.position(in.position() + 3 * Long.BYTES);
      for (int count = in.getInt(); count > 0; count--) {
        request.readPush(in, assignment, factor);
      }
    }
    return request;
  }

  private void readPush(ByteBuffer in, Assignment.Serve assignment, int factor) {
    int first = in.getInt();
    int end = Math.min(first + in.getInt(), assignment.schedule().lanes());
    long batch = in.getLong();
    for (int lane = first; lane < end; lane++) {
      lanes.add(lane);
      batches.add(batch);
    }
    boolean hasHandle = in.position(in.position() + Long.BYTES + Double.BYTES).getInt() >= 0;
    int keys = in.getInt();
    Partitions share = Partitions.ofServer(assignment.index(), assignment.count());
    int floats = 0;
    for (Table table : CountingTrainer.TABLES) {
      floats += table.isSparse() ? keys * table.width() : share.denseLength(table.width());
    }
    in.position(in.position() + (hasHandle ? 0 : keys * Long.BYTES));
    for (int i = 0; i < floats; i++) {
      in.putFloat(factor * in.getFloat(in.position()));
    }
  }
}
