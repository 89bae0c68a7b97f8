package io.weft.client.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.weft.core.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Recovers this process's arguments byte for byte. Java decodes them in the locale's charset, which
 * loses the bytes that the charset lacks.
 */
public final class RawArguments {
  private RawArguments() {}

  /**
   * Returns the arguments as {@link RawText}, or unchanged if their bytes cannot be found. {@code
   * decoded} must be what {@code main} was given.
   */
  public static String[] of(String[] decoded) {
    if (Arrays.stream(decoded).allMatch(CharMatcher.ascii()::matchesAllOf)) {
      return decoded;
    }
    try {
      List<String> words =
          Splitter.on('\0')
              .splitToList(Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1));
      // A zero byte ends each argument, so the last piece of the split is empty and is dropped.
      List<String> own =
          words.subList(Math.max(0, words.size() - 1 - decoded.length), words.size() - 1);
      CharMatcher ascii = CharMatcher.ascii();
      // A launcher such as Oozie's calls main with words that were never on its command line.
      boolean same =
          own.stream()
              .map(ascii::retainFrom)
              .toList()
              .equals(Arrays.stream(decoded).map(ascii::retainFrom).toList());
      return same
          ? own.stream().map(word -> RawText.of(word.getBytes(ISO_8859_1))).toArray(String[]::new)
          : decoded;
    } catch (IOException notLinux) {
      return decoded;
    }
  }
}
