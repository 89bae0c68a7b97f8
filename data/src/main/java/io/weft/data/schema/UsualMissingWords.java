package io.weft.data.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.Stream;

/**
 * The words that tools write for a missing value. They count unless {@code --missing} names others.
 */
final class UsualMissingWords {
  private static final byte[][] WORDS =
      Stream.of("?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "(null)", "\\n")
          .map(word -> word.getBytes(UTF_8))
          .toArray(byte[][]::new);
  private static final int LONGEST =
      Arrays.stream(WORDS).mapToInt(word -> word.length).max().orElseThrow();
  private static final BitSet INITIALS =
      Arrays.stream(WORDS).mapToInt(word -> word[0]).collect(BitSet::new, BitSet::set, BitSet::or);

  private UsualMissingWords() {}

  /** Whether a text that is not empty is one of them, in any case. */
  static boolean has(byte[] text, int from, int to) {
    if (to - from <= LONGEST && INITIALS.get(Ascii.toLowerCase((char) text[from]))) {
      for (byte[] word : WORDS) {
        if (Cell.equalsIgnoreCase(text, from, to, word)) {
          return true;
        }
      }
    }
    return false;
  }
}
