package io.weft.data.parquet;

import io.weft.data.schema.Cell;
import io.weft.data.schema.Decimal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.UUID;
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

/** A flat column of a row group, which gives each value as CSV would hold it. For one thread. */
final class ParquetColumn {
  private final ColumnReader reader;
  private final int definedLevel;
  private final PrimitiveTypeName type;

  /**
   * The column's logical type, such as a date or a decimal. Null if the stored value needs no
   * conversion.
   */
  private final @Nullable LogicalTypeAnnotation meaning;

  ParquetColumn(
      ColumnDescriptor column, PageReader pages, VersionParser.@Nullable ParsedVersion writer) {
    reader = new ColumnReaderImpl(column, pages, new PrimitiveConverter() {}, writer);
    definedLevel = column.getMaxDefinitionLevel();
    type = column.getPrimitiveType().getPrimitiveTypeName();
    LogicalTypeAnnotation annotation = column.getPrimitiveType().getLogicalTypeAnnotation();
    boolean isPlain =
        LogicalTypeAnnotation.stringType().equals(annotation)
            || (annotation instanceof IntLogicalTypeAnnotation integer && integer.isSigned());
    meaning = isPlain ? null : annotation;
  }

  /** Moves to the next row, whether or not this one's value was looked at. */
  void advance() {
    if (isDefined()) {
      reader.skip();
    }
    reader.consume();
  }

  void get(boolean asNumber, Cell into) {
    if (!isDefined()) {
      into.setText("");
      return;
    }
    String text = meaning == null ? null : annotatedText(meaning);
    if (text != null) {
      into.setText(text);
      return;
    }
    switch (type) {
      case INT32, INT64, FLOAT, DOUBLE -> getNumber(asNumber, into);
      case BOOLEAN -> into.setText(Boolean.toString(reader.getBoolean()));
      case INT96 -> into.setText(legacyTimestamp().toString());
      case BINARY, FIXED_LEN_BYTE_ARRAY -> {
        byte[] bytes = reader.getBinary().getBytesUnsafe();
        into.setText(bytes, 0, bytes.length);
      }
    }
  }

  private void getNumber(boolean asNumber, Cell into) {
    if (type == PrimitiveTypeName.FLOAT && asNumber) {
      into.setNumber(reader.getFloat());
    } else if (type == PrimitiveTypeName.FLOAT) {
      into.setText(Decimal.text(reader.getFloat()));
    } else if (type == PrimitiveTypeName.DOUBLE && asNumber) {
      into.setNumber((float) reader.getDouble());
    } else if (type == PrimitiveTypeName.DOUBLE) {
      into.setText(Decimal.text(reader.getDouble()));
    } else if (asNumber) {
      into.setNumber((float) integer());
    } else {
      into.setText(Long.toString(integer()));
    }
  }

  /**
   * The current value as text, converted by its logical type. Null for a type that needs no
   * conversion, such as JSON.
   */
  private @Nullable String annotatedText(LogicalTypeAnnotation annotation) {
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      BigInteger digits =
          type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.INT64
              ? BigInteger.valueOf(integer())
              : new BigInteger(reader.getBinary().getBytesUnsafe());
      return new BigDecimal(digits, decimal.getScale()).toPlainString();
    } else if (annotation instanceof IntLogicalTypeAnnotation) {
      return type == PrimitiveTypeName.INT32
          ? Integer.toUnsignedString(reader.getInteger())
          : Long.toUnsignedString(reader.getLong());
    } else if (annotation instanceof DateLogicalTypeAnnotation) {
      return LocalDate.ofEpochDay(integer()).toString();
    } else if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
      String instant = Instant.EPOCH.plus(integer(), unit(timestamp.getUnit())).toString();
      return timestamp.isAdjustedToUTC() ? instant : instant.replace("Z", "");
    } else if (annotation instanceof TimeLogicalTypeAnnotation time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(
          LocalTime.MIDNIGHT.plus(integer(), unit(time.getUnit())));
    } else if (annotation instanceof UUIDLogicalTypeAnnotation) {
      ByteBuffer bytes = ByteBuffer.wrap(reader.getBinary().getBytesUnsafe());
      return new UUID(bytes.getLong(), bytes.getLong()).toString();
    } else if (annotation instanceof Float16LogicalTypeAnnotation) {
      // The library can convert a half-precision float only by way of its text.
      return reader.getDescriptor().getPrimitiveType().stringifier().stringify(reader.getBinary());
    }
    return null;
  }

  /**
   * Reads an INT96 timestamp, which Spark and Hive write by default: the nanoseconds in the day,
   * then the Julian day.
   */
  private Instant legacyTimestamp() {
    ByteBuffer bytes =
        ByteBuffer.wrap(reader.getBinary().getBytesUnsafe()).order(ByteOrder.LITTLE_ENDIAN);
    long nanos = bytes.getLong();
    LocalDate day = LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, bytes.getInt());
    return Instant.EPOCH.plus(day.toEpochDay(), ChronoUnit.DAYS).plusNanos(nanos);
  }

  private long integer() {
    return type == PrimitiveTypeName.INT32 ? reader.getInteger() : reader.getLong();
  }

  private boolean isDefined() {
    return reader.getCurrentDefinitionLevel() == definedLevel;
  }

  private static ChronoUnit unit(TimeUnit unit) {
    return ChronoUnit.valueOf(unit.name());
  }
}
