package io.weft.container.program;

import io.weft.core.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes a launch as a shell script. Java would pass arguments and variables through the locale's
 * character set, which under YARN is often ASCII; in a file they stay byte for byte.
 */
final class LaunchScript {
  private LaunchScript() {}

  static void write(Path file, Map<String, String> environment, List<String> command)
      throws IOException {
    String exports =
        environment.entrySet().stream()
            .map(entry -> "export " + entry.getKey() + "=" + quote(entry.getValue()) + "\n")
            .collect(Collectors.joining());
    Files.write(
        file,
        RawText.bytesOf(
            exports
                + command.stream()
                    .map(LaunchScript::quote)
                    .collect(Collectors.joining(" ", "exec ", "\n"))));
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
