package io.weft.checkpoint;

import com.google.common.collect.Maps;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.weft.core.Json;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** What this package's JSON files share: a layout and a format version. Safe for any thread. */
final class JsonFormat {
  static final int VERSION = 1;

  private JsonFormat() {}

  /** Returns an object that holds the format version, then the record's components that are set. */
  static String print(Object record) {
    JsonObject json = new JsonObject();
    json.addProperty("version", VERSION);
    json.asMap().putAll(Maps.filterValues(Json.tree(record).asMap(), value -> !value.isJsonNull()));
    return Json.pretty(json);
  }

  /**
   * Reads what {@link #print} wrote.
   *
   * @throws IOException if the text is of a newer format
   * @throws JsonParseException if the text is of no format
   */
  static <T> T parse(Path file, String text, Class<T> type) throws IOException {
    try {
      JsonObject json = JsonParser.parseString(text).getAsJsonObject();
      JsonElement version = json.get("version");
      if (version == null) {
        throw new JsonParseException("no format version");
      }
      if (version.getAsInt() > VERSION) {
        throw new IOException(
            "%s has format version %s, and this Weft reads up to version %s. Use the newer Weft that wrote it, or another folder."
                .formatted(file, version, VERSION));
      }
      return Json.read(text, type);
    } catch (RuntimeException e) {
      // Gson has several exceptions for a wrong shape, and a record's constructor adds its own.
      throw new JsonParseException(e);
    }
  }
}
