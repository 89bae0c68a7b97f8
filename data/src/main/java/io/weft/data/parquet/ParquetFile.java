package io.weft.data.parquet;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.weft.data.columnar.ColumnarFile;
import io.weft.data.columnar.PositionedFile;
import io.weft.data.columnar.StoredField;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file and its footer. The library's own file reader is not used, because it needs
 * MapReduce's classes and holds a whole row group in memory. For one thread.
 */
final class ParquetFile implements ColumnarFile {
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
  private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length;

  /** The columns share this much for their reads, since each read is a request to a file system. */
  private static final int BUFFER_BYTES = 32 << 20;

  private static final int LEAST_BUFFER_BYTES = 1 << 10;

  private final PositionedFile bytes;
  private final MessageType schema;
  private final List<BlockMetaData> groups;
  private final @Nullable String writer;
  private final List<StoredField> fields;

  ParquetFile(PositionedFile bytes) throws IOException {
    this.bytes = bytes;
    ParquetMetadata footer = readFooter();
    schema = footer.getFileMetaData().getSchema();
    writer = footer.getFileMetaData().getCreatedBy();
    groups = footer.getBlocks().stream().filter(group -> group.getRowCount() > 0).toList();
    fields = new ParquetFields().of(schema);
  }

  @Override
  public List<StoredField> fields() {
    return fields;
  }

  @Override
  public long[] groupRows() {
    return groups.stream().mapToLong(BlockMetaData::getRowCount).toArray();
  }

  @Override
  public Pages open(int group, int[] leaves, int pageRows) {
    Map<List<String>, ColumnChunkMetaData> chunks =
        Maps.uniqueIndex(
            groups.get(group).getColumns(), chunk -> List.of(chunk.getPath().toArray()));
    List<ColumnDescriptor> all = schema.getColumns();
    VersionParser.ParsedVersion version = version();
    ParquetColumn[] columns = new ParquetColumn[leaves.length];
    for (int i = 0; i < leaves.length; i++) {
      ColumnDescriptor column = all.get(leaves[i]);
      ColumnChunkMetaData chunk =
          requireNonNull(chunks.get(List.of(column.getPath())), "a column has no data");
      checkArgument(
          column.getMaxRepetitionLevel() > 0
              || chunk.getValueCount() == groups.get(group).getRowCount(),
          "a column has a wrong length");
      InputStream in =
          buffered(chunk.getStartingPos(), chunk.getTotalSize(), BUFFER_BYTES / leaves.length);
      columns[i] =
          new ParquetColumn(
              column, itemLevel(column), new ParquetPages(bytes.file, chunk, in), version);
    }
    return (rows, into) -> {
      for (int i = 0; i < columns.length; i++) {
        columns[i].read(rows, into[i]);
      }
      return rows;
    };
  }

  /**
   * The definition level from which a value is an item of its innermost list; 0 if it is in none.
   */
  private int itemLevel(ColumnDescriptor column) {
    for (int depth = column.getPath().length; depth > 0; depth--) {
      String[] path = Arrays.copyOf(column.getPath(), depth);
      if (schema.getType(path).isRepetition(Type.Repetition.REPEATED)) {
        return schema.getMaxDefinitionLevel(path);
      }
    }
    return 0;
  }

  private ParquetMetadata readFooter() throws IOException {
    long end = bytes.file.length() - TAIL_BYTES;
    byte[] tail =
        end < MAGIC.length ? new byte[TAIL_BYTES] : bytes.range(end, TAIL_BYTES).readAllBytes();
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (!Arrays.equals(tail, Integer.BYTES, TAIL_BYTES, MAGIC, 0, MAGIC.length)) {
      throw new IOException(
          "it does not end with PAR1; nor would it if it were encrypted or compressed as a whole");
    }
    return new ParquetMetadataConverter()
        .readParquetMetadata(
            buffered(end - length, length, BUFFER_BYTES), ParquetMetadataConverter.NO_FILTER);
  }

  /**
   * The program that wrote the file, or null if unknown. The library needs it to work round the
   * bugs of some old writers.
   */
  private VersionParser.@Nullable ParsedVersion version() {
    try {
      return writer == null ? null : VersionParser.parse(writer);
    } catch (VersionParser.VersionParseException | RuntimeException e) {
      return null;
    }
  }

  private InputStream buffered(long start, long length, int mostBytes) {
    return new BufferedInputStream(
        bytes.range(start, length),
        (int) Math.max(LEAST_BUFFER_BYTES, Math.min(length, mostBytes)));
  }
}
