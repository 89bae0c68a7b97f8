package io.weft.data.parquet;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.format.Columns;
import io.weft.data.schema.InputExcerpt;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.IOUtils;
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
 * An open Parquet file and its footer. The library's own file reader is not used, because it needs
 * MapReduce's classes and holds a whole row group in memory. For one thread.
 */
final class ParquetFile implements Closeable {
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
  private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length;
  private static final int BUFFER_BYTES = 8 << 10;

  private final InputFile file;
  private final FSDataInputStream in;
  private final Runnable onProgress;
  private final MessageType schema;
  private final List<BlockMetaData> groups;
  private final @Nullable String writer;

  /**
   * What the file system or the progress callback threw, if anything. It is kept because the
   * library would report it as a damaged file.
   */
  private @Nullable Exception failure;

  ParquetFile(InputFile file, FileOpener opener) throws IOException {
    this.file = file;
    in = file.open(opener.conf);
    onProgress = opener.onProgress;
    try {
      ParquetMetadata footer = readFooter();
      schema = footer.getFileMetaData().getSchema();
      writer = footer.getFileMetaData().getCreatedBy();
      groups = footer.getBlocks().stream().filter(group -> group.getRowCount() > 0).toList();
    } catch (IOException | RuntimeException e) {
      IOUtils.closeStream(in);
      throw explain(e);
    }
  }

  List<String> names() {
    List<String> names = new ArrayList<>();
    for (Type field : schema.getFields()) {
      names.add(field.getName().isEmpty() ? Columns.unnamed(names.size()) : field.getName());
    }
    return names;
  }

  /** The rows in each row group that has any. */
  long[] groupRows() {
    return groups.stream().mapToLong(BlockMetaData::getRowCount).toArray();
  }

  /** Refuses a column that does not hold one value for each row. */
  void checkFlat(int field) throws BadInputException {
    Type type = schema.getType(field);
    if (!type.isPrimitive() || type.isRepetition(Type.Repetition.REPEATED)) {
      throw new BadInputException(
          "%s: column %s is a list, map or struct. Flatten it into columns, or leave it out with --ignore."
              .formatted(file, InputExcerpt.name(type.getName())));
    }
  }

  /** Opens flat columns at the first row of a group. */
  ParquetColumn[] columns(int group, int[] fields) {
    Map<String, ColumnChunkMetaData> chunks = new HashMap<>();
    for (ColumnChunkMetaData chunk : groups.get(group).getColumns()) {
      chunks.put(chunk.getPath().toArray()[0], chunk);
    }
    ParquetColumn[] columns = new ParquetColumn[fields.length];
    for (int i = 0; i < fields.length; i++) {
      String name = schema.getFieldName(fields[i]);
      ColumnDescriptor column = schema.getColumnDescription(new String[] {name});
      ColumnChunkMetaData chunk = requireNonNull(chunks.get(name), "a column has no data");
      checkArgument(
          chunk.getValueCount() == groups.get(group).getRowCount(), "a column has a wrong length");
      InputStream bytes = range(chunk.getStartingPos(), chunk.getTotalSize());
      columns[i] = new ParquetColumn(column, new ParquetPages(file, chunk, bytes), version());
    }
    return columns;
  }

  /** What to throw for a fault met while decoding. Only a failing file system is worth a retry. */
  IOException explain(Exception fault) {
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (failure instanceof IOException checked) {
      return checked;
    }
    Throwable cause = Throwables.getRootCause(fault);
    if (cause instanceof BadInputException explained) {
      return explained;
    }
    String why = Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
    return new BadInputException(
        "%s is cut short, corrupt or not Parquet (%s). Write or copy it again, or check --format."
            .formatted(file, why),
        fault);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private ParquetMetadata readFooter() throws IOException {
    long end = file.length() - TAIL_BYTES;
    byte[] tail = end < MAGIC.length ? new byte[TAIL_BYTES] : range(end, TAIL_BYTES).readAllBytes();
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (!Arrays.equals(tail, Integer.BYTES, TAIL_BYTES, MAGIC, 0, MAGIC.length)) {
      throw new IOException(
          "it does not end with PAR1; nor would it if it were encrypted or compressed as a whole");
    }
    return new ParquetMetadataConverter()
        .readParquetMetadata(range(end - length, length), ParquetMetadataConverter.NO_FILTER);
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

  /** A stream of its own over some bytes of the file, since columns are read side by side. */
  private InputStream range(long start, long length) {
    checkArgument(
        start >= 0 && length >= 0 && length <= file.length() - start, "it points outside itself");
    return new BufferedInputStream(new Range(start, start + length), BUFFER_BYTES);
  }

  private final class Range extends InputStream {
    private final long end;
    private long position;

    Range(long start, long end) {
      this.position = start;
      this.end = end;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (position == end) {
        return -1;
      }
      int count = (int) Math.min(length, end - position);
      try {
        in.readFully(position, into, offset, count);
        onProgress.run();
      } catch (IOException | RuntimeException e) {
        failure = e;
        throw e;
      }
      position += count;
      return count;
    }
  }
}
