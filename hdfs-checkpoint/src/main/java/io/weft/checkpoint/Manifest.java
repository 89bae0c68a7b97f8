package io.weft.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code manifest.json}. Safe for any thread.
 *
 * <p>The file is one JSON object. Its first member, of fixed width, is the CRC32C of every byte
 * after that member's line; each format version must keep this, so that a changed version number
 * can be told from a newer one. Its last member is the caller's state, verbatim.
 */
final class Manifest {
  static final String FILE = "manifest.json";

  private static final int HEAD_BYTES = head("00000000").length();
  private static final String BEFORE_STATE = ",\n  \"state\": ";
  private static final String END = "\n}\n";

  private record Members(
      long sequence,
      long step,
      long createdMillis,
      @Nullable String base,
      @Nullable List<String> uses,
      Map<String, String> fingerprint,
      List<StoredFile> files) {}

  private Manifest() {}

  static byte[] encode(Checkpoint checkpoint) {
    checkArgument(
        isOneJsonValue(checkpoint.state()),
        "A checkpoint's state must be JSON, but is: %s",
        checkpoint.state());
    String object =
        JsonFormat.print(
            new Members(
                checkpoint.sequence(),
                checkpoint.step(),
                checkpoint.createdMillis(),
                checkpoint.base(),
                checkpoint.uses().isEmpty() ? null : checkpoint.uses(),
                checkpoint.fingerprint(),
                checkpoint.files()));
    String members = object.substring("{\n".length(), object.length() - "\n}".length());
    return seal(members + BEFORE_STATE + checkpoint.state() + END);
  }

  static Checkpoint decode(Path folder, byte[] bytes) throws IOException {
    Path file = new Path(folder, FILE);
    String text = new String(bytes, UTF_8);
    if (text.length() < HEAD_BYTES || !Arrays.equals(bytes, seal(text.substring(HEAD_BYTES)))) {
      throw new DamagedCheckpointException(file, "the manifest does not match its own checksum");
    }
    try {
      Members members = JsonFormat.parse(file, text, Members.class);
      int stateStart = text.indexOf(BEFORE_STATE) + BEFORE_STATE.length();
      return new Checkpoint(
          folder,
          members.sequence(),
          members.step(),
          members.createdMillis(),
          members.base(),
          Objects.requireNonNullElse(members.uses(), List.of()),
          members.fingerprint(),
          text.substring(stateStart, text.length() - END.length()),
          members.files());
    } catch (RuntimeException e) {
      throw new DamagedCheckpointException(file, "the manifest is unreadable", e);
    }
  }

  /** Returns the whole file, given everything that follows the checksum's line. */
  static byte[] seal(String body) {
    Checksum checksum = new CRC32C();
    checksum.update(body.getBytes(UTF_8));
    return (head(hex(checksum)) + body).getBytes(UTF_8);
  }

  static String hex(Checksum checksum) {
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  private static String head(String checksum) {
    return "{\n  \"checksum\": \"" + checksum + "\",\n";
  }

  private static boolean isOneJsonValue(String state) {
    try {
      // Parsed as a member, because Gson takes an empty document for null.
      return JsonParser.parseString("{\"state\": " + state + END).getAsJsonObject().size() == 1;
    } catch (JsonParseException e) {
      return false;
    }
  }
}
