package io.weft.data.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.FatalException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Time;
import io.weft.data.schema.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * How one column's values are written to Parquet. Any may be null. A timestamp keeps its
 * microseconds, as in Spark.
 */
record ParquetValues(String name, ValueType type) {
  private static final int PRESENT = 1;

  /**
   * Spark's reader fails on a decimal that is stored as bytes although an integer could hold it.
   */
  private static final int INT32_DIGITS = 9;

  private static final int INT64_DIGITS = 18;

  PrimitiveType stored() {
    return switch (type.kind()) {
      case BOOLEAN -> of(PrimitiveTypeName.BOOLEAN, null);
      case INTEGER ->
          of(
              type.precision() > Integer.SIZE ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32,
              LogicalTypeAnnotation.intType(type.precision(), true));
      case FLOAT -> of(PrimitiveTypeName.FLOAT, null);
      case DOUBLE -> of(PrimitiveTypeName.DOUBLE, null);
      case DECIMAL ->
          of(
              type.precision() <= INT32_DIGITS
                  ? PrimitiveTypeName.INT32
                  : type.precision() <= INT64_DIGITS
                      ? PrimitiveTypeName.INT64
                      : PrimitiveTypeName.BINARY,
              LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
      case NULL, TEXT -> of(PrimitiveTypeName.BINARY, LogicalTypeAnnotation.stringType());
      case BINARY -> of(PrimitiveTypeName.BINARY, null);
      case DATE -> of(PrimitiveTypeName.INT32, LogicalTypeAnnotation.dateType());
      case INSTANT, LOCAL_TIME ->
          of(
              PrimitiveTypeName.INT64,
              LogicalTypeAnnotation.timestampType(
                  type.kind() == ValueType.Kind.INSTANT, LogicalTypeAnnotation.TimeUnit.MICROS));
    };
  }

  void write(@Nullable Object value, ColumnWriter out) {
    if (value == null) {
      out.writeNull(0, 0);
      return;
    }
    try {
      switch (type.kind()) {
        case BOOLEAN -> out.write((boolean) value, 0, PRESENT);
        case INTEGER -> writeInteger((long) value, out);
        case FLOAT -> out.write((float) value, 0, PRESENT);
        case DOUBLE ->
            out.write(
                value instanceof Float narrow ? narrow.doubleValue() : (double) value, 0, PRESENT);
        case DECIMAL ->
            writeDecimal(
                value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value, out);
        case NULL, TEXT, BINARY ->
            out.write(Binary.fromConstantByteArray(Cell.bytesOf(value)), 0, PRESENT);
        case DATE ->
            out.write(
                Math.toIntExact(TimeUnit.SECONDS.toDays(((Time) value).seconds())), 0, PRESENT);
        case INSTANT, LOCAL_TIME ->
            out.write(
                TimeUnit.SECONDS.toMicros(((Time) value).seconds()) + ((Time) value).nanos() / 1000,
                0,
                PRESENT);
      }
    } catch (ClassCastException | ArithmeticException e) {
      throw new FatalException(
          "Column %s has the value %s, which does not fit its type in the other files. Give it one type in all, or use --output-format csv."
              .formatted(
                  InputExcerpt.name(name),
                  InputExcerpt.of(new String(Cell.bytesOf(value), UTF_8))));
    }
  }

  private void writeInteger(long value, ColumnWriter out) {
    if (type.precision() > Integer.SIZE) {
      out.write(value, 0, PRESENT);
    } else if (value >> (type.precision() - 1) == value >> (Long.SIZE - 1)) {
      out.write((int) value, 0, PRESENT);
    } else {
      throw new ArithmeticException();
    }
  }

  private void writeDecimal(BigDecimal value, ColumnWriter out) {
    BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
    if (scaled.precision() > type.precision()) {
      throw new ArithmeticException();
    }
    BigInteger digits = scaled.unscaledValue();
    if (type.precision() <= INT32_DIGITS) {
      out.write(digits.intValue(), 0, PRESENT);
    } else if (type.precision() <= INT64_DIGITS) {
      out.write(digits.longValue(), 0, PRESENT);
    } else {
      out.write(Binary.fromConstantByteArray(digits.toByteArray()), 0, PRESENT);
    }
  }

  private PrimitiveType of(PrimitiveTypeName primitive, @Nullable LogicalTypeAnnotation meaning) {
    return Types.optional(primitive).as(meaning).named(name);
  }
}
