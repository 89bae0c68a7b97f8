package io.weft.data.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.data.columnar.ValueVector;
import io.weft.data.schema.Time;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** One leaf of a row group, which it decodes into typed values. For one thread. */
final class ParquetColumn {
  /** The Julian day on which 1970 began. */
  private static final int EPOCH_JULIAN_DAY = 2_440_588;

  private final ColumnReader reader;
  private final int definedLevel;
  private final int itemLevel;
  private final PrimitiveTypeName type;
  private final Consumer<ValueVector> decoder;
  private long valuesLeft;

  /** Null unless the values are texts. */
  private @Nullable ParquetTexts texts;

  /** {@code itemLevel} is the definition level from which there is a value, be it null. */
  ParquetColumn(
      ColumnDescriptor column,
      int itemLevel,
      PageReader pages,
      VersionParser.@Nullable ParsedVersion writer) {
    definedLevel = column.getMaxDefinitionLevel();
    this.itemLevel = itemLevel;
    valuesLeft = pages.getTotalValueCount();
    type = column.getPrimitiveType().getPrimitiveTypeName();
    decoder = decoderOf(column.getPrimitiveType().getLogicalTypeAnnotation());
    reader =
        new ColumnReaderImpl(
            column, pages, texts == null ? new PrimitiveConverter() {} : texts, writer);
  }

  void read(int rows, ValueVector into) {
    if (texts != null) {
      texts.begin(into);
    }
    for (int row = 0; row < rows; row++) {
      checkArgument(valuesLeft > 0, "a column has a wrong length");
      do {
        int level = reader.getCurrentDefinitionLevel();
        if (level == definedLevel) {
          decoder.accept(into);
        } else if (level >= itemLevel) {
          into.addNull();
        }
        reader.consume();
      } while (--valuesLeft > 0 && reader.getCurrentRepetitionLevel() > 0);
      into.endRow();
    }
    if (texts != null) {
      texts.end();
    }
  }

  private Consumer<ValueVector> decoderOf(@Nullable LogicalTypeAnnotation meaning) {
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.INT64
          ? into -> into.addObject(BigDecimal.valueOf(integer(), decimal.getScale()))
          : into -> into.addObject(new BigDecimal(new BigInteger(bytes()), decimal.getScale()));
    } else if (meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
      return this::addUnsigned;
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return into -> into.addObject(Time.ofDay(integer()));
    } else if (meaning instanceof TimestampLogicalTypeAnnotation timestamp) {
      return times(
          timestamp.isAdjustedToUTC() ? Time.Form.INSTANT : Time.Form.LOCAL, timestamp.getUnit());
    } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
      return times(Time.Form.TIME_OF_DAY, time.getUnit());
    } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return into -> {
        ByteBuffer halves = ByteBuffer.wrap(bytes());
        into.addObject(new UUID(halves.getLong(), halves.getLong()).toString());
      };
    } else if (meaning instanceof Float16LogicalTypeAnnotation) {
      // The library can convert a half-precision float only by way of its text, which is exact.
      return into ->
          into.addFloat(
              Float.parseFloat(
                  reader
                      .getDescriptor()
                      .getPrimitiveType()
                      .stringifier()
                      .stringify(reader.getBinary())));
    }
    return switch (type) {
      case INT32, INT64 -> into -> into.addWhole(integer());
      case FLOAT -> into -> into.addFloat(reader.getFloat());
      case DOUBLE -> into -> into.addDouble(reader.getDouble());
      case BOOLEAN -> into -> into.addBoolean(reader.getBoolean());
      case INT96 -> this::addLegacyTimestamp;
      case BINARY, FIXED_LEN_BYTE_ARRAY -> {
        texts = new ParquetTexts();
        yield into -> reader.writeCurrentValueToConverter();
      }
    };
  }

  private Consumer<ValueVector> times(Time.Form form, TimeUnit unit) {
    int perSecond =
        switch (unit) {
          case MILLIS -> 1_000;
          case MICROS -> 1_000_000;
          case NANOS -> 1_000_000_000;
        };
    return into -> into.addObject(Time.of(form, integer(), perSecond));
  }

  private void addUnsigned(ValueVector into) {
    long value =
        type == PrimitiveTypeName.INT32
            ? Integer.toUnsignedLong(reader.getInteger())
            : reader.getLong();
    if (value >= 0) {
      into.addWhole(value);
    } else {
      into.addObject(BigInteger.valueOf(value).add(BigInteger.ONE.shiftLeft(Long.SIZE)));
    }
  }

  /**
   * Reads an INT96, which Spark and Hive write by default: the nanoseconds in the day, then the
   * Julian day.
   */
  private void addLegacyTimestamp(ValueVector into) {
    ByteBuffer parts = ByteBuffer.wrap(bytes()).order(ByteOrder.LITTLE_ENDIAN);
    Time inDay = Time.of(Time.Form.INSTANT, parts.getLong(), 1_000_000_000);
    long midnight = Time.ofDay((long) parts.getInt() - EPOCH_JULIAN_DAY).seconds();
    into.addObject(new Time(Time.Form.INSTANT, midnight + inDay.seconds(), inDay.nanos()));
  }

  private byte[] bytes() {
    return reader.getBinary().getBytesUnsafe();
  }

  private long integer() {
    return type == PrimitiveTypeName.INT32 ? reader.getInteger() : reader.getLong();
  }
}
