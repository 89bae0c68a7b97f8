package io.weft.core.storage;

import java.io.IOException;
import java.io.InputStream;

/** Consumes the bytes of one file, on the thread that asked for the read. */
@FunctionalInterface
public interface ContentReader {
  /**
   * Reads as much as it needs from a buffered stream. The bytes are checked only afterwards, so
   * what was read must be thrown away if the read then fails.
   */
  void readFrom(InputStream in) throws IOException;
}
