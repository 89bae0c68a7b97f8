package io.weft.data.parquet;

import com.google.common.io.CountingOutputStream;
import io.airlift.compress.snappy.SnappyCompressor;
import io.weft.data.schema.ValueType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Writes a flat table as one Parquet file, in types that Spark and Hive read. The library's own
 * file writer is not used, because it needs MapReduce's classes. For one thread.
 */
public final class ParquetOutput {
  /** A row group is held in memory until it is written. */
  private static final long GROUP_BYTES = 16 << 20;

  private static final int ROWS_BETWEEN_CHECKS = 256;

  private final List<ParquetValues> columns = new ArrayList<>();
  private final MessageType schema;
  private final ParquetProperties properties = ParquetProperties.builder().build();
  private final ParquetFileWriter file;
  private @Nullable RowGroup group;

  /** Writes to a stream, which it leaves open. */
  public ParquetOutput(OutputStream out, List<String> names, List<ValueType> types)
      throws IOException {
    for (int i = 0; i < names.size(); i++) {
      columns.add(new ParquetValues(names.get(i), types.get(i)));
    }
    schema = new MessageType("schema", columns.stream().<Type>map(ParquetValues::stored).toList());
    file =
        new ParquetFileWriter(
            new StreamFile(out),
            schema,
            ParquetFileWriter.Mode.CREATE,
            GROUP_BYTES,
            0,
            null,
            properties);
    file.start();
  }

  /** Takes one value for each column, as {@link io.weft.data.schema.Cell#toObject} gives them. */
  public void add(List<@Nullable Object> row) throws IOException {
    if (group == null) {
      group = new RowGroup();
    }
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).write(row.get(i), group.writers.get(i));
    }
    group.store.endRecord();
    if (++group.rows % ROWS_BETWEEN_CHECKS == 0 && group.store.getBufferedSize() >= GROUP_BYTES) {
      flush();
    }
  }

  /** Writes the last rows and the footer. */
  public void finish() throws IOException {
    flush();
    file.end(Map.of());
  }

  private void flush() throws IOException {
    if (group != null) {
      file.startBlock(group.rows);
      group.store.flush();
      group.pages.flushToFileWriter(file);
      file.endBlock();
      group.store.close();
      group.pages.close();
      group = null;
    }
  }

  private final class RowGroup {
    final ColumnChunkPageWriteStore pages =
        new ColumnChunkPageWriteStore(
            new Snappy(),
            schema,
            properties.getAllocator(),
            properties.getColumnIndexTruncateLength(),
            true);
    final ColumnWriteStore store = properties.newColumnWriteStore(schema, pages);
    final List<ColumnWriter> writers =
        schema.getColumns().stream().map(store::getColumnWriter).toList();
    long rows;
  }

  /** Snappy in pure Java, so that no node needs a native library. */
  private static final class Snappy implements CompressionCodecFactory.BytesInputCompressor {
    private final SnappyCompressor compressor = new SnappyCompressor();

    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      byte[] plain = page.toInputStream().readAllBytes();
      byte[] packed = new byte[compressor.maxCompressedLength(plain.length)];
      return BytesInput.from(
          packed, 0, compressor.compress(plain, 0, plain.length, packed, 0, packed.length));
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.SNAPPY;
    }

    @Override
    public void release() {}
  }

  private record StreamFile(OutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      CountingOutputStream counted = new CountingOutputStream(out);
      return new DelegatingPositionOutputStream(counted) {
        @Override
        public long getPos() {
          return counted.getCount();
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
