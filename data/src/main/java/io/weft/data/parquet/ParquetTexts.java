package io.weft.data.parquet;

import io.weft.data.columnar.ValueVector;
import java.io.ByteArrayOutputStream;
import java.util.Objects;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/**
 * Takes a column's texts from the library. Those that are in the column's dictionary are looked up
 * a page of rows at a time, in one flat copy, so that their waits for memory overlap. For one
 * thread.
 */
final class ParquetTexts extends PrimitiveConverter {
  private byte[] dictionary = {};

  /** Where each of the dictionary's texts starts, and last where they end. */
  private int[] starts = {};

  private @Nullable ValueVector target;

  @Override
  public boolean hasDictionarySupport() {
    return true;
  }

  @Override
  public void setDictionary(Dictionary texts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    starts = new int[texts.getMaxId() + 2];
    for (int id = 0; id <= texts.getMaxId(); id++) {
      all.writeBytes(texts.decodeToBinary(id).getBytesUnsafe());
      starts[id + 1] = all.size();
    }
    dictionary = all.toByteArray();
  }

  @Override
  public void addValueFromDictionary(int id) {
    Objects.requireNonNull(target).addTextId(Objects.checkIndex(id, starts.length - 1));
  }

  @Override
  public void addBinary(Binary value) {
    byte[] text = value.getBytesUnsafe();
    Objects.requireNonNull(target).addText(text, 0, text.length);
  }

  /** The next values go to this vector. */
  void begin(ValueVector into) {
    target = into;
  }

  /** Ends a page of rows. */
  void end() {
    Objects.requireNonNull(target).lookUpTextIds(dictionary, starts);
  }
}
