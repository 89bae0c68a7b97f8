package io.weft.data.file;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.BlockDecompressorStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * The text of a compressed file. Codecs report a damaged file and a failing file system alike; this
 * tells them apart, since only the second is worth a retry. For one thread.
 */
final class DecompressingStream extends InputStream {
  private final InputFile file;
  private final Source source;
  private final InputStream text;

  DecompressingStream(InputFile file, Configuration conf, Codecs codecs) throws IOException {
    this.file = file;
    CompressionCodec codec = codecs.of(file.path());
    if (codec == null) {
      throw noCodec(new IOException("none is configured for its suffix"));
    }
    source = new Source(file.open(conf));
    try {
      // Hadoop's bzip2 reader searches for blocks and says nothing of those that are missing or
      // unrecognizable. Commons Compress, which Hadoop ships, checks the whole stream.
      text =
          codec instanceof BZip2Codec
              ? new BZip2CompressorInputStream(new BufferedInputStream(source), true)
              : codec.createInputStream(source);
    } catch (IOException e) {
      IOUtils.closeStream(source);
      throw explain(e);
    } catch (RuntimeException | LinkageError e) {
      IOUtils.closeStream(source);
      throw source.failure != null ? source.failure : noCodec(e);
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count;
    try {
      count = text.read(into, offset, length);
    } catch (IOException | RuntimeException | InternalError e) {
      // Hadoop's native decompressors report bad data as an InternalError.
      throw explain(e);
    }
    // Snappy and LZ4 streams report a failed read or a truncated file as an ordinary end of the
    // text.
    if (count < 0
        && (source.failure != null
            || (text instanceof BlockDecompressorStream && source.isInFrame()))) {
      throw explain(new EOFException("it ends inside a block"));
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    try (source) {
      text.close();
    }
  }

  private IOException explain(Throwable fault) {
    if (source.failure != null) {
      return source.failure;
    }
    return new BadInputException(
        "%s is cut short, corrupt or not in the format that its suffix names (%s). Write or copy it again."
            .formatted(file, reason(fault)),
        fault);
  }

  private BadInputException noCodec(Throwable fault) {
    return new BadInputException(
        "%s needs a codec that this machine cannot load (%s). Install the codec, or store the file plain or as gzip."
            .formatted(file, reason(fault)),
        fault);
  }

  private static String reason(Throwable fault) {
    return Objects.toString(fault.getMessage(), fault.getClass().getSimpleName());
  }

  /** The compressed bytes. It remembers a failure to read them, and where the last read ended. */
  private static final class Source extends FilterInputStream {
    private @Nullable IOException failure;
    private boolean wasBulkReadCut;
    private int singleBytes;
    private int singleBits;

    Source(InputStream in) {
      super(in);
    }

    /**
     * Whether the file ended in the middle of a Snappy or LZ4 block. Those codecs read a block's
     * 4-byte length a byte at a time and its data in bulk, so a whole file ends after a bulk read
     * that succeeded, or after a length of zero.
     */
    boolean isInFrame() {
      return wasBulkReadCut || singleBits != 0 || singleBytes % Integer.BYTES != 0;
    }

    @Override
    public int read() throws IOException {
      try {
        int value = in.read();
        if (value >= 0) {
          singleBytes++;
          singleBits |= value;
        }
        return value;
      } catch (IOException | RuntimeException e) {
        throw failed(e);
      }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      try {
        int count = in.read(into, offset, length);
        wasBulkReadCut = count < 0;
        singleBytes = 0;
        singleBits = 0;
        return count;
      } catch (IOException | RuntimeException e) {
        throw failed(e);
      }
    }

    @Override
    public int available() {
      return 0;
    }

    private IOException failed(Exception e) {
      failure = e instanceof IOException io ? io : new IOException(e);
      return failure;
    }
  }
}
