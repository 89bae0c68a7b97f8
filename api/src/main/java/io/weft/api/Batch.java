package io.weft.api;

import java.util.Objects;

/**
 * A few rows of input, valid only during the call that they are passed to.
 *
 * <p>A row is a run of <em>entries</em>, each a feature and its value. The batch's distinct
 * features are numbered from zero; that number, the <em>slot</em>, is where a sparse table's row
 * lies in {@link Values}:
 *
 * <pre>{@code
 * for (int entry = batch.start(row); entry < batch.end(row); entry++) {
 *   score += w[batch.slot(entry)] * batch.value(entry);
 * }
 * }</pre>
 */
public interface Batch {
  /** The number of rows, at least one. */
  int rows();

  /** The row's label, as {@link Target} describes it. */
  float label(int row);

  /** How much the row counts: 1 unless the input says otherwise. */
  float weight(int row);

  /** The row's first entry. */
  int start(int row);

  /** One past the row's last entry. */
  int end(int row);

  /** The slot of the entry's feature. A row holds a feature at most once. */
  int slot(int entry);

  /** The entry's value. */
  float value(int entry);

  /** The entry's place among a table's features, from 0; for LibSVM input always 0. */
  int column(int entry);

  /** The number of distinct features in the batch. */
  int slots();

  /** The feature in a slot: a LibSVM index, a numeric column's place, or a category's hash. */
  long key(int slot);

  /**
   * One of the row's labels, in the order of {@code --label}. The first is {@link #label(int)}. The
   * others are numbers as the input has them, with 1 and 0 for true and false.
   */
  default float label(int row, int index) {
    Objects.checkIndex(index, 1);
    return label(row);
  }

  /**
   * A number that the rows of one group share: those with the same value in {@code --group}, or the
   * same {@code qid}. 0 for a row without one. A group's rows may lie in several batches.
   */
  default long group(int row) {
    return 0;
  }

  /**
   * The values of a table's numbers as one matrix: number {@code j} of a row is at {@code row *
   * setup.numbers() + j}, and is 0 where the row has no entry for it. The array may be longer, and
   * must not be written to.
   */
  default float[] numbers() {
    return new float[0];
  }

  /**
   * These rows with only the entries of the columns that {@linkplain Table#fedBy feed} a sparse
   * table. Its slots are those of that table's {@link Values}.
   */
  default Batch of(Table table) {
    return this;
  }
}
