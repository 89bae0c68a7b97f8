package io.weft.core.net;

import io.weft.core.Json;

/** Reads the JSON that another process has sent. */
public final class JsonFrames {
  private JsonFrames() {}

  /** Throws {@link MalformedFrameException} if the text is no such value. */
  public static <T> T read(String text, Class<T> type) {
    try {
      return Json.read(text, type);
    } catch (RuntimeException e) {
      // Gson lets through whatever a record's constructor or a number's parser throws.
      throw new MalformedFrameException(e);
    }
  }
}
