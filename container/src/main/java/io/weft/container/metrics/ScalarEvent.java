package io.weft.container.metrics;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.orc.protobuf.ByteString;
import org.apache.orc.protobuf.InvalidProtocolBufferException;
import org.apache.orc.protobuf.UnknownFieldSet;

/**
 * The scalars of one of TensorBoard's events, which is a protocol buffer. The field numbers are
 * those of TensorFlow's event.proto, summary.proto and tensor.proto.
 *
 * @param time in milliseconds since 1970
 * @param values by tag
 */
record ScalarEvent(long time, long step, Map<String, Double> values) {
  private static final int EVENT_WALL_TIME = 1;
  private static final int EVENT_STEP = 2;
  private static final int EVENT_SUMMARY = 5;
  private static final int SUMMARY_VALUE = 1;
  private static final int VALUE_TAG = 1;
  private static final int VALUE_SIMPLE = 2;
  private static final int VALUE_TENSOR = 8;
  private static final int TENSOR_TYPE = 1;
  private static final int TENSOR_SHAPE = 2;
  private static final int TENSOR_CONTENT = 4;
  private static final int TENSOR_FLOATS = 5;
  private static final int TENSOR_DOUBLES = 6;
  private static final long FLOAT = 1;
  private static final long DOUBLE = 2;

  /** Empty for an event without scalars, and for bytes that are no event. */
  static Optional<ScalarEvent> parse(byte[] bytes) {
    try {
      // ORC's jar has the Protobuf library, in a version that no cluster's own can replace.
      UnknownFieldSet event = UnknownFieldSet.parseFrom(bytes);
      Map<String, Double> values = new LinkedHashMap<>();
      for (ByteString each :
          message(event, EVENT_SUMMARY).getField(SUMMARY_VALUE).getLengthDelimitedList()) {
        UnknownFieldSet value = UnknownFieldSet.parseFrom(each);
        scalarOf(value)
            .ifPresent(scalar -> values.put(bytes(value, VALUE_TAG).toStringUtf8(), scalar));
      }
      double seconds =
          Double.longBitsToDouble(last(event.getField(EVENT_WALL_TIME).getFixed64List()));
      long step = last(event.getField(EVENT_STEP).getVarintList());
      return values.isEmpty()
          ? Optional.empty()
          : Optional.of(new ScalarEvent((long) (seconds * 1e3), step, values));
    } catch (InvalidProtocolBufferException e) {
      return Optional.empty();
    }
  }

  /** PyTorch writes a scalar as a simple value, and TensorFlow 2 as a tensor with no dimensions. */
  private static Optional<Double> scalarOf(UnknownFieldSet value)
      throws InvalidProtocolBufferException {
    List<Integer> simple = value.getField(VALUE_SIMPLE).getFixed32List();
    if (!simple.isEmpty()) {
      return Optional.of(widen(Float.intBitsToFloat(simple.get(0))));
    }
    UnknownFieldSet tensor = message(value, VALUE_TENSOR);
    long type = last(tensor.getField(TENSOR_TYPE).getVarintList());
    ByteBuffer content =
        bytes(tensor, TENSOR_CONTENT)
            .concat(bytes(tensor, TENSOR_FLOATS))
            .concat(bytes(tensor, TENSOR_DOUBLES))
            .asReadOnlyByteBuffer()
            .order(ByteOrder.LITTLE_ENDIAN);
    if (!bytes(tensor, TENSOR_SHAPE).isEmpty()) {
      return Optional.empty();
    } else if (type == FLOAT && content.remaining() == Float.BYTES) {
      return Optional.of(widen(content.getFloat()));
    }
    return type == DOUBLE && content.remaining() == Double.BYTES
        ? Optional.of(content.getDouble())
        : Optional.empty();
  }

  /** By its digits, so that 0.1 is not shown as 0.10000000149. */
  private static double widen(float value) {
    return Double.parseDouble(Float.toString(value));
  }

  private static UnknownFieldSet message(UnknownFieldSet parent, int field)
      throws InvalidProtocolBufferException {
    return UnknownFieldSet.parseFrom(bytes(parent, field));
  }

  private static ByteString bytes(UnknownFieldSet message, int field) {
    return ByteString.copyFrom(message.getField(field).getLengthDelimitedList());
  }

  private static long last(List<Long> values) {
    return values.isEmpty() ? 0 : values.get(values.size() - 1);
  }
}
