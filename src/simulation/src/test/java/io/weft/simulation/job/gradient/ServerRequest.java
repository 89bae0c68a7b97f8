package io.weft.simulation.job.gradient;

import io.netty.buffer.ByteBuf;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.ps.table.Partitions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A worker's frame, read by the layout that {@code Wire} documents and not by the server's code.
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
  public static ServerRequest parse(ByteBuf frame, Assignment.Serve duty) {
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
    } else if (type == Type.EXCHANGE && duty != null && duty.generation() == request.generation) {
      in.position(in.position() + 3 * Long.BYTES);
      for (int count = in.getInt(); count > 0; count--) {
        request.readPush(in, duty);
      }
    }
    return request;
  }

  private void readPush(ByteBuffer in, Assignment.Serve duty) {
    int first = in.getInt();
    int end = Math.min(first + in.getInt(), duty.schedule().lanes());
    long batch = in.getLong();
    for (int lane = first; lane < end; lane++) {
      lanes.add(lane);
      batches.add(batch);
    }
    int keys = in.position(in.position() + Long.BYTES + Double.BYTES).getInt();
    Partitions share = Partitions.ofServer(duty.index(), duty.count());
    int floats = 0;
    for (Table table : CountingTrainer.TABLES) {
      floats += table.isSparse() ? keys * table.width() : share.denseLength(table.width());
    }
    in.position(in.position() + keys * Long.BYTES + floats * Float.BYTES);
  }
}
