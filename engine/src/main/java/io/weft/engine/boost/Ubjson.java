package io.weft.engine.boost;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads and writes UBJSON as XGBoost writes it, so that a booster can be edited. An object is a
 * map, an array a list and a string a string. Anything else, typed arrays too, stays as its bytes.
 */
final class Ubjson {
  private Ubjson() {}

  static Object read(ByteBuffer in) {
    int start = in.position();
    char marker = (char) in.get();
    if (marker == '{') {
      Map<String, Object> members = new LinkedHashMap<>();
      while (in.get(in.position()) != '}') {
        members.put(readText(in), read(in));
      }
      in.get();
      return members;
    }
    if (marker == 'S') {
      return readText(in);
    }
    if (marker == '[' && in.get(in.position()) == '#') {
      in.get();
      List<Object> items = new ArrayList<>();
      for (long left = readWhole(in); left > 0; left--) {
        items.add(read(in));
      }
      return items;
    }
    int length;
    if (marker == '[') {
      checkArgument(in.get() == '$', "An array of a booster has no count");
      int each = bytesOf((char) in.get());
      in.get();
      length = Math.toIntExact(readWhole(in) * each);
    } else {
      length = bytesOf(marker);
    }
    return in.slice(start, in.position(in.position() + length).position() - start);
  }

  static void write(Object value, ByteArrayDataOutput out) {
    if (value instanceof Map<?, ?> members) {
      out.write('{');
      members.forEach(
          (name, member) -> {
            writeText((String) name, out);
            write(member, out);
          });
      out.write('}');
    } else if (value instanceof List<?> items) {
      out.write("[#L".getBytes(UTF_8));
      out.writeLong(items.size());
      items.forEach(item -> write(item, out));
    } else if (value instanceof String text) {
      out.write('S');
      writeText(text, out);
    } else {
      ByteBuffer bytes = (ByteBuffer) value;
      out.write(bytes.array(), bytes.arrayOffset(), bytes.limit());
    }
  }

  /** Reads a whole number with its marker. */
  static long readWhole(ByteBuffer in) {
    char marker = (char) in.get();
    return switch (marker) {
      case 'i' -> in.get();
      case 'U' -> in.get() & 0xff;
      case 'I' -> in.getShort();
      case 'l' -> in.getInt();
      case 'L' -> in.getLong();
      default ->
          throw new IllegalArgumentException(
              "A booster has " + marker + " in place of a whole number");
    };
  }

  private static String readText(ByteBuffer in) {
    byte[] text = new byte[Math.toIntExact(readWhole(in))];
    in.get(text);
    return new String(text, UTF_8);
  }

  private static void writeText(String text, ByteArrayDataOutput out) {
    byte[] bytes = text.getBytes(UTF_8);
    out.write('L');
    out.writeLong(bytes.length);
    out.write(bytes);
  }

  private static int bytesOf(char marker) {
    return switch (marker) {
      case 'Z', 'T', 'F' -> 0;
      case 'i', 'U', 'C' -> 1;
      case 'I', 'u' -> 2;
      case 'l', 'm', 'd' -> 4;
      case 'L', 'M', 'D' -> 8;
      default -> throw new IllegalArgumentException("A booster has the unknown marker " + marker);
    };
  }
}
