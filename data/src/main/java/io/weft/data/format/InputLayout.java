package io.weft.data.format;

import io.weft.api.Target;
import io.weft.data.csv.Dialect;
import io.weft.data.file.Format;
import io.weft.data.schema.Cell;
import io.weft.data.schema.Schema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.WritableUtils;

/**
 * All that the client decided about reading the files, so that no worker has to guess.
 *
 * @param labelled false for rows to predict, whose label and weight are not read
 * @param fileColumns the columns that every part of a table must have
 * @param dialect matters to CSV alone
 * @param hasWeightedLabels for LibSVM whose labels are not read: whether a first token such as
 *     {@code 1:2} is a label and its weight, and not a feature
 */
public record InputLayout(
    Format format,
    Target target,
    boolean labelled,
    Schema schema,
    List<String> fileColumns,
    List<String> ids,
    Dialect dialect,
    boolean hasWeightedLabels) {

  public static InputLayout libSvm(Target target, boolean labelled, boolean hasWeightedLabels) {
    return new InputLayout(
        Format.LIBSVM,
        target,
        labelled,
        Schema.LIBSVM,
        List.of(),
        List.of(),
        Dialect.PLAIN,
        hasWeightedLabels);
  }

  /** The same files, put to another use. */
  public InputLayout with(Schema meaning, List<String> idNames) {
    return new InputLayout(
        format, target, labelled, meaning, fileColumns, idNames, dialect, hasWeightedLabels);
  }

  public boolean readsLabel() {
    return labelled && target.hasLabel();
  }

  public void write(DataOutput out) throws IOException {
    WritableUtils.writeEnum(out, format);
    WritableUtils.writeEnum(out, target);
    out.writeBoolean(labelled);
    out.writeInt(schema.columns().size());
    for (Schema.Column column : schema.columns()) {
      WritableUtils.writeString(out, column.name());
      out.writeBoolean(column.categorical());
    }
    WritableUtils.writeString(out, schema.label());
    WritableUtils.writeString(out, schema.weight());
    out.writeInt(schema.unnamedColumns());
    WritableUtils.writeStringArray(out, fileColumns.toArray(String[]::new));
    WritableUtils.writeStringArray(out, ids.toArray(String[]::new));
    out.writeByte(dialect.delimiter());
    WritableUtils.writeEnum(out, dialect.quoting());
    WritableUtils.writeEnum(out, dialect.mark());
    out.writeBoolean(dialect.header());
    out.writeBoolean(dialect.startsWithNumber());
    out.writeBoolean(hasWeightedLabels);
  }

  public static InputLayout read(DataInput in) throws IOException {
    Format format = WritableUtils.readEnum(in, Format.class);
    Target target = WritableUtils.readEnum(in, Target.class);
    boolean labelled = in.readBoolean();
    List<Schema.Column> columns = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      columns.add(new Schema.Column(WritableUtils.readString(in), in.readBoolean()));
    }
    return new InputLayout(
        format,
        target,
        labelled,
        new Schema(
            columns, WritableUtils.readString(in), WritableUtils.readString(in), in.readInt()),
        List.of(WritableUtils.readStringArray(in)),
        List.of(WritableUtils.readStringArray(in)),
        new Dialect(
            in.readByte(),
            WritableUtils.readEnum(in, Dialect.Quoting.class),
            WritableUtils.readEnum(in, Cell.DecimalMark.class),
            in.readBoolean(),
            in.readBoolean()),
        in.readBoolean());
  }
}
