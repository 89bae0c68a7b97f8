package io.weft.core.storage;

import java.io.IOException;
import java.io.OutputStream;

/** Produces the bytes of one file, on the thread that asked for the write. */
@FunctionalInterface
public interface Content {
  /** Writes everything to a buffered stream, which it need not close. */
  void writeTo(OutputStream out) throws IOException;
}
