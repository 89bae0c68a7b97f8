package io.weft.data.orc;

import com.google.common.collect.Iterables;
import io.weft.data.columnar.ValueVector;
import io.weft.data.schema.Time;
import java.math.BigDecimal;
import java.util.List;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Copies one leaf's values out of the library's nested vectors. For one thread. */
final class OrcColumn {
  private final TypeDescription leaf;

  /** At each depth, which child leads on to the leaf. The first is a column of the row. */
  private final int[] turns;

  /** The depth of the innermost list or map; -1 if there is none. */
  private int innermostList = -1;

  /** {@code path} leads from the row's struct to the leaf. */
  OrcColumn(List<TypeDescription> path) {
    leaf = path.get(path.size() - 1);
    turns = new int[path.size() - 1];
    for (int depth = 0; depth < turns.length; depth++) {
      TypeDescription type = path.get(depth);
      int id = path.get(depth + 1).getId();
      turns[depth] = Iterables.indexOf(type.getChildren(), child -> child.getId() == id);
      innermostList = type.getCategory() == TypeDescription.Category.STRUCT ? innermostList : depth;
    }
  }

  void read(VectorizedRowBatch batch, ValueVector into) {
    for (int row = 0; row < batch.size; row++) {
      add(batch.cols[turns[0]], row, 1, into);
      into.endRow();
    }
  }

  private void add(ColumnVector vector, int index, int depth, ValueVector into) {
    int at = vector.isRepeating ? 0 : index;
    if (!vector.noNulls && vector.isNull[at]) {
      if (depth > innermostList) {
        into.addNull();
      }
    } else if (depth == turns.length) {
      addValue(vector, at, into);
    } else if (vector instanceof StructColumnVector struct) {
      add(struct.fields[turns[depth]], index, depth + 1, into);
    } else {
      MultiValuedColumnVector many = (MultiValuedColumnVector) vector;
      ColumnVector child =
          vector instanceof MapColumnVector map
              ? (turns[depth] == 0 ? map.keys : map.values)
              : ((ListColumnVector) vector).child;
      for (int item = 0; item < many.lengths[at]; item++) {
        add(child, (int) many.offsets[at] + item, depth + 1, into);
      }
    }
  }

  private void addValue(ColumnVector vector, int at, ValueVector into) {
    switch (leaf.getCategory()) {
      case BYTE, SHORT, INT, LONG -> into.addWhole(((LongColumnVector) vector).vector[at]);
      case BOOLEAN -> into.addBoolean(((LongColumnVector) vector).vector[at] != 0);
      case FLOAT -> into.addFloat((float) ((DoubleColumnVector) vector).vector[at]);
      case DOUBLE -> into.addDouble(((DoubleColumnVector) vector).vector[at]);
      case DECIMAL -> {
        // The library drops the zeros that end a fraction, which Parquet and text keep.
        BigDecimal value =
            ((DecimalColumnVector) vector).vector[at].getHiveDecimal().bigDecimalValue();
        into.addObject(value.setScale(Math.max(value.scale(), leaf.getScale())));
      }
      case DATE -> into.addObject(Time.ofDay(((LongColumnVector) vector).vector[at]));
      case TIMESTAMP, TIMESTAMP_INSTANT -> {
        TimestampColumnVector times = (TimestampColumnVector) vector;
        into.addObject(
            new Time(Time.Form.INSTANT, Math.floorDiv(times.time[at], 1000), times.nanos[at]));
      }
      default -> {
        BytesColumnVector texts = (BytesColumnVector) vector;
        into.addText(
            texts.length[at] == 0 ? new byte[0] : texts.vector[at],
            texts.length[at] == 0 ? 0 : texts.start[at],
            texts.length[at]);
      }
    }
  }
}
