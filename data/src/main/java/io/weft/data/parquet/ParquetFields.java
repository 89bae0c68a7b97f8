package io.weft.data.parquet;

import io.weft.data.columnar.StoredField;
import io.weft.data.columnar.StoredField.Shape;
import io.weft.data.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * Turns a Parquet schema into fields. It numbers the leaves in the schema's order, so it is used
 * once.
 */
final class ParquetFields {
  private int leaves;

  List<StoredField> of(GroupType group) {
    List<StoredField> fields = new ArrayList<>();
    for (Type type : group.getFields()) {
      StoredField field = once(type);
      // Protobuf's writers give a list as a bare repeated field.
      fields.add(
          type.isRepetition(Type.Repetition.REPEATED)
              ? StoredField.nested(type.getName(), Shape.LIST, List.of(field))
              : field);
    }
    return fields;
  }

  /** The field that one occurrence of a type is. */
  private StoredField once(Type type) {
    String name = type.getName();
    if (type.isPrimitive()) {
      return StoredField.value(
          name, shapeOf(type.asPrimitiveType()), leaves++, typeOf(type.asPrimitiveType()));
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    if (meaning instanceof MapLogicalTypeAnnotation
        || meaning instanceof MapKeyValueTypeAnnotation) {
      return StoredField.nested(name, Shape.MAP, of(group.getType(0).asGroupType()));
    }
    if (meaning instanceof ListLogicalTypeAnnotation) {
      // The format's rules for old writers: the repeated field is the element, unless it only wraps
      // one.
      Type repeated = group.getType(0);
      boolean wraps =
          !repeated.isPrimitive()
              && repeated.asGroupType().getFieldCount() == 1
              && !repeated.getName().equals("array")
              && !repeated.getName().equals(name + "_tuple");
      return StoredField.nested(
          name, Shape.LIST, wraps ? of(repeated.asGroupType()) : List.of(once(repeated)));
    }
    return StoredField.nested(name, Shape.STRUCT, of(group));
  }

  /** An unsigned integer gets the next wider type, as in Spark. */
  private static ValueType typeOf(PrimitiveType type) {
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return ValueType.decimal(decimal.getPrecision(), decimal.getScale());
    } else if (meaning instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer) {
      int bits = integer.getBitWidth() * (integer.isSigned() ? 1 : 2);
      return bits > Long.SIZE ? ValueType.decimal(20, 0) : ValueType.integer(bits);
    } else if (meaning instanceof TimestampLogicalTypeAnnotation timestamp) {
      return ValueType.of(
          timestamp.isAdjustedToUTC() ? ValueType.Kind.INSTANT : ValueType.Kind.LOCAL_TIME);
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return ValueType.of(ValueType.Kind.DATE);
    } else if (meaning instanceof Float16LogicalTypeAnnotation) {
      return ValueType.of(ValueType.Kind.FLOAT);
    } else if (meaning instanceof LogicalTypeAnnotation.UnknownLogicalTypeAnnotation) {
      return ValueType.of(ValueType.Kind.NULL);
    } else if (meaning != null) {
      return ValueType.TEXT;
    }
    return switch (type.getPrimitiveTypeName()) {
      case INT32 -> ValueType.integer(Integer.SIZE);
      case INT64 -> ValueType.integer(Long.SIZE);
      case FLOAT -> ValueType.of(ValueType.Kind.FLOAT);
      case DOUBLE -> ValueType.of(ValueType.Kind.DOUBLE);
      case BOOLEAN -> ValueType.of(ValueType.Kind.BOOLEAN);
      case INT96 -> ValueType.of(ValueType.Kind.INSTANT);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> ValueType.of(ValueType.Kind.BINARY);
    };
  }

  private static Shape shapeOf(PrimitiveType type) {
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal.getScale() == 0 ? Shape.WHOLE : Shape.REAL;
    }
    if (meaning instanceof DateLogicalTypeAnnotation
        || meaning instanceof TimestampLogicalTypeAnnotation
        || meaning instanceof TimeLogicalTypeAnnotation) {
      return Shape.TIME;
    }
    return switch (type.getPrimitiveTypeName()) {
      case INT32, INT64 -> Shape.WHOLE;
      case FLOAT, DOUBLE -> Shape.REAL;
      case BOOLEAN -> Shape.BOOLEAN;
      case INT96 -> Shape.TIME;
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          meaning instanceof Float16LogicalTypeAnnotation ? Shape.REAL : Shape.TEXT;
    };
  }
}
