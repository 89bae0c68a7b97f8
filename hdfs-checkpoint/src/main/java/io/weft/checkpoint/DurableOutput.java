package io.weft.checkpoint;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;

/**
 * A file's stream that reaches the disk when closed, and reports a full local disk as an {@link
 * IOException} where Hadoop throws an {@link Error}. One thread owns it.
 */
final class DurableOutput extends OutputStream {
  private final Path file;
  private final FSDataOutputStream out;
  private boolean closed;

  DurableOutput(Path file, FSDataOutputStream out) {
    this.file = file;
    this.out = out;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b});
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (FSError e) {
      throw diskFailure(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (out) {
      if (out.hasCapability(StreamCapabilities.HSYNC)) {
        out.hsync();
      }
    } catch (FSError e) {
      throw diskFailure(e);
    }
  }

  private IOException diskFailure(FSError e) {
    return new IOException(
        "Cannot write " + file + " (" + e.getMessage() + "). Check the disk's free space.", e);
  }
}
