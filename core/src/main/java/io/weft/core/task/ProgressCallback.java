package io.weft.core.task;

import java.io.IOException;

/** Called between the chunks of a long read or write. It may throw, to call the rest off. */
public interface ProgressCallback {
  void run() throws IOException;
}
