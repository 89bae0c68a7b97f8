package io.weft.data.file;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * The text of a compressed file. Codecs report a damaged file and a failing file system alike; this
 * tells them apart, since only the second is worth a retry. For one thread.
 */
final class DecompressingStream extends InputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private final InputFile file;
  private final Source source;
  private final InputStream text;

  DecompressingStream(InputFile file, Configuration conf, Codecs codecs) throws IOException {
    this.file = file;
    Codecs.Decoder pureJava = Codecs.pureJava(file.path());
    CompressionCodec codec = pureJava == null ? codecs.of(file.path()) : null;
    if (codec == null && pureJava == null) {
      throw noCodec(new IOException("none is configured for its suffix"));
    }
    source = new Source(file.open(conf));
    try {
      // Hadoop's bzip2 reader searches for blocks and says nothing of those that are missing or
      // unrecognizable. Commons Compress, which Hadoop ships, checks the whole stream.
      text =
          codec == null
              ? requireNonNull(pureJava).open(new BufferedInputStream(source, BUFFER_BYTES))
              : codec instanceof BZip2Codec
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
    if (count < 0 && source.failure != null) {
      throw source.failure;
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

  /** The compressed bytes. It remembers a failure to read them. */
  private static final class Source extends FilterInputStream {
    private @Nullable IOException failure;

    Source(InputStream in) {
      super(in);
    }

    @Override
    public int read() throws IOException {
      try {
        return in.read();
      } catch (IOException | RuntimeException e) {
        throw failed(e);
      }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      try {
        return in.read(into, offset, length);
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
