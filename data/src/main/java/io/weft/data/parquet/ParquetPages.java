package io.weft.data.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.weft.data.file.InputFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Hands a column's pages to the library's decoder one at a time, so that a row group of any size
 * takes a page of memory for each column. The codecs are pure Java. For one thread.
 */
final class ParquetPages implements PageReader {
  /** Writers aim at 1 MiB. A size beyond this is damage, and must not be allocated. */
  private static final int MAX_PAGE_BYTES = 256 << 20;

  private static final String CODECS = "Write it with snappy, gzip, zstd or lz4_raw";

  private final InputFile file;
  private final ColumnChunkMetaData chunk;
  private final InputStream in;
  private @Nullable PageHeader peeked;

  ParquetPages(InputFile file, ColumnChunkMetaData chunk, InputStream in) {
    this.file = file;
    this.chunk = chunk;
    this.in = in;
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = Util.readPageHeader(in);
      DictionaryPageHeader page = header.getDictionary_page_header();
      if (page == null) {
        peeked = header;
        return null;
      }
      BytesInput bytes = inflate(body(header), 0, header.getUncompressed_page_size());
      checkArgument(page.getNum_values() <= bytes.size(), "a dictionary has a wrong size");
      return new DictionaryPage(bytes, page.getNum_values(), encoding(page.getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public DataPage readPage() {
    try {
      while (true) {
        PageHeader header = peeked != null ? peeked : Util.readPageHeader(in);
        peeked = null;
        byte[] body = body(header);
        if (header.isSetData_page_header()) {
          return firstVersion(header, body);
        }
        if (header.isSetData_page_header_v2()) {
          return secondVersion(header, body);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage firstVersion(PageHeader header, byte[] body) throws IOException {
    DataPageHeader page = header.getData_page_header();
    int size = header.getUncompressed_page_size();
    return new DataPageV1(
        inflate(body, 0, size),
        page.getNum_values(),
        size,
        null,
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  /**
   * Makes a version 2 data page, whose repetition and definition levels come first and are never
   * compressed.
   */
  private DataPage secondVersion(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    int repetitions = page.getRepetition_levels_byte_length();
    int levels = repetitions + page.getDefinition_levels_byte_length();
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(body, 0, repetitions),
        BytesInput.from(body, repetitions, levels - repetitions),
        encoding(page.getEncoding()),
        page.isIs_compressed()
            ? inflate(body, levels, header.getUncompressed_page_size() - levels)
            : BytesInput.from(body, levels, body.length - levels),
        null);
  }

  private byte[] body(PageHeader header) throws IOException {
    int size = header.getCompressed_page_size();
    checkArgument(size <= chunk.getTotalSize(), "a page is larger than its column");
    byte[] body = new byte[size];
    checkArgument(in.readNBytes(body, 0, size) == size, "a page ends early");
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body);
      checkArgument((int) crc.getValue() == header.getCrc(), "a page fails its checksum");
    }
    return body;
  }

  private BytesInput inflate(byte[] body, int from, int size) throws IOException {
    checkArgument(size <= MAX_PAGE_BYTES, "a page has more than 256 MiB");
    if (size == 0) {
      return BytesInput.from(new byte[0]);
    }
    byte[] page =
        switch (chunk.getCodec()) {
          case UNCOMPRESSED -> from == 0 ? body : Arrays.copyOfRange(body, from, body.length);
          case SNAPPY -> inflate(new SnappyDecompressor(), body, from, size);
          case ZSTD -> inflate(new ZstdDecompressor(), body, from, size);
          case LZ4_RAW -> inflate(new Lz4Decompressor(), body, from, size);
          case GZIP -> gunzip(body, from, size);
          default -> throw file.refuse("is compressed with " + chunk.getCodec() + ". " + CODECS);
        };
    checkArgument(page.length == size, "a page has a wrong size");
    return BytesInput.from(page);
  }

  private static byte[] inflate(Decompressor codec, byte[] body, int from, int size) {
    byte[] page = new byte[size];
    int length = codec.decompress(body, from, body.length - from, page, 0, size);
    return length == size ? page : Arrays.copyOf(page, length);
  }

  private static byte[] gunzip(byte[] body, int from, int size) throws IOException {
    try (InputStream page =
        new GZIPInputStream(new ByteArrayInputStream(body, from, body.length - from))) {
      // Asking for one byte more than the page has makes gzip read and verify its checksum.
      return page.readNBytes(size + 1);
    }
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding written) {
    return Encoding.valueOf(written.name());
  }
}
