package io.weft.data.orc;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.data.columnar.ColumnarFile;
import io.weft.data.columnar.PositionedFile;
import io.weft.data.columnar.StoredField;
import io.weft.data.columnar.StoredField.Shape;
import io.weft.data.schema.ValueType;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/**
 * An ORC file and its footer. The library holds the columns in use of one stripe in memory, as they
 * are stored. For one thread.
 */
final class OrcStripes implements ColumnarFile {
  private final Reader reader;
  private final TypeDescription schema;
  private final List<StripeInformation> stripes;

  OrcStripes(PositionedFile bytes) throws IOException {
    // The library opens files itself, so it gets a file system that has only this one.
    FileSystem only =
        new FilterFileSystem() {
          @Override
          public FSDataInputStream open(Path path) {
            return new FSDataInputStream(bytes.range(0, bytes.file.length()));
          }
        };
    reader =
        OrcFile.createReader(
            bytes.file.path(),
            OrcFile.readerOptions(bytes.opener.conf)
                .filesystem(only)
                .maxLength(bytes.file.length())
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true));
    schema = reader.getSchema();
    checkArgument(
        schema.getCategory() == TypeDescription.Category.STRUCT, "its rows are no structs");
    stripes = reader.getStripes().stream().filter(stripe -> stripe.getNumberOfRows() > 0).toList();
  }

  @Override
  public List<StoredField> fields() {
    return fieldOf("", schema).children();
  }

  @Override
  public long[] groupRows() {
    return stripes.stream().mapToLong(StripeInformation::getNumberOfRows).toArray();
  }

  @Override
  public Pages open(int group, int[] leaves, int pageRows) throws IOException {
    boolean[] included = new boolean[schema.getMaximumId() + 1];
    List<OrcColumn> columns = new ArrayList<>();
    for (int leaf : leaves) {
      Deque<TypeDescription> path = new ArrayDeque<>();
      for (TypeDescription type = schema.findSubtype(leaf); type != null; type = type.getParent()) {
        included[type.getId()] = true;
        path.addFirst(type);
      }
      columns.add(new OrcColumn(List.copyOf(path)));
    }
    StripeInformation stripe = stripes.get(group);
    RecordReader records =
        reader.rows(
            reader
                .options()
                .include(included)
                .range(stripe.getOffset(), stripe.getLength())
                .useZeroCopy(false));
    VectorizedRowBatch batch = schema.createRowBatch(pageRows);
    return (rows, into) -> {
      checkArgument(records.nextBatch(batch) && batch.size <= rows, "a stripe has a wrong length");
      for (int i = 0; i < into.length; i++) {
        columns.get(i).read(batch, into[i]);
      }
      return batch.size;
    };
  }

  private static ValueType valueTypeOf(TypeDescription type) {
    return switch (type.getCategory()) {
      case BYTE -> ValueType.integer(Byte.SIZE);
      case SHORT -> ValueType.integer(Short.SIZE);
      case INT -> ValueType.integer(Integer.SIZE);
      case LONG -> ValueType.integer(Long.SIZE);
      case DECIMAL -> ValueType.decimal(type.getPrecision(), type.getScale());
      case FLOAT -> ValueType.of(ValueType.Kind.FLOAT);
      case DOUBLE -> ValueType.of(ValueType.Kind.DOUBLE);
      case BOOLEAN -> ValueType.of(ValueType.Kind.BOOLEAN);
      case BINARY -> ValueType.of(ValueType.Kind.BINARY);
      case DATE -> ValueType.of(ValueType.Kind.DATE);
      case TIMESTAMP, TIMESTAMP_INSTANT -> ValueType.of(ValueType.Kind.INSTANT);
      default -> ValueType.TEXT;
    };
  }

  private static StoredField fieldOf(String name, TypeDescription type) {
    Shape shape =
        switch (type.getCategory()) {
          case BYTE, SHORT, INT, LONG -> Shape.WHOLE;
          case FLOAT, DOUBLE -> Shape.REAL;
          case DECIMAL -> type.getScale() == 0 ? Shape.WHOLE : Shape.REAL;
          case BOOLEAN -> Shape.BOOLEAN;
          case STRING, CHAR, VARCHAR, BINARY -> Shape.TEXT;
          case DATE, TIMESTAMP, TIMESTAMP_INSTANT -> Shape.TIME;
          case STRUCT -> Shape.STRUCT;
          case LIST -> Shape.LIST;
          case MAP -> Shape.MAP;
          case UNION -> Shape.UNION;
        };
    if (type.getCategory().isPrimitive()) {
      return StoredField.value(name, shape, type.getId(), valueTypeOf(type));
    }
    List<TypeDescription> children = type.getChildren();
    return StoredField.nested(
        name,
        shape,
        IntStream.range(0, children.size())
            .mapToObj(
                i ->
                    fieldOf(
                        shape == Shape.STRUCT ? type.getFieldNames().get(i) : "", children.get(i)))
            .toList());
  }
}
