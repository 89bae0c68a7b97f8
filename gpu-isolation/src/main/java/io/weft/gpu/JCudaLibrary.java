package io.weft.gpu;

import java.io.InputStream;

/**
 * JCuda's native binding of the driver API, for Linux on x86-64. Safe for any thread.
 *
 * <p>Put it under {@link #fileName} in a folder on {@code LD_LIBRARY_PATH}. JCuda's own way, to
 * extract it to a shared temporary folder, reuses a half-written copy and crashes the JVM.
 */
public final class JCudaLibrary {
  /** The name that {@link System#loadLibrary} takes. */
  static final String NAME = "JCudaDriver-12.6.0-linux-x86_64";

  private JCudaLibrary() {}

  public static String fileName() {
    return "lib" + NAME + ".so";
  }

  /** Opens the library's bytes. The caller closes the stream. */
  public static InputStream open() {
    InputStream in = JCudaLibrary.class.getResourceAsStream("native/" + fileName());
    if (in == null) {
      throw new IllegalStateException(fileName() + " is not in Weft's jar. Rebuild it with Maven.");
    }
    return in;
  }
}
