package io.weft.am.web;

import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What does not change about a job, as its page shows it.
 *
 * @param settings by flag, with secrets hidden
 * @param command a user's own, with secrets hidden; empty for a built-in job
 */
public record Identity(
    String name, String user, Map<String, String> settings, List<String> command) {
  private static final String HIDDEN = "<hidden>";
  private static final Pattern SENSITIVE =
      Pattern.compile("(?i)secret|passw|pwd|token(?!iz|s\\b)|credential|auth(?!or)|key\\b");
  private static final Pattern NAME = Pattern.compile("(?<![\\w.-])(-[\\w.-]++ |[\\w.-]++(=|: ))");
  private static final Pattern PASSWORD_IN_URL = Pattern.compile("(://[^/:@\\s]*:)[^/@\\s]+@");

  /** Every {@code --env} value is hidden, since no name tells for sure which is a secret. */
  public static Identity of(String name, String user, Settings settings, List<String> command) {
    Map<String, String> shown = new TreeMap<>();
    settings
        .values()
        .forEach(
            (key, value) -> {
              boolean secret =
                  key.startsWith(Options.ENV.key() + ".")
                      || (key.startsWith(Options.PARAM.key() + ".") && isSensitive(key));
              shown.put(
                  "--" + key.substring(Settings.PREFIX.length()).replaceFirst("\\.", " "),
                  secret ? HIDDEN : masked(value));
            });
    shown.remove(Options.DETACH.flag());
    if (!command.isEmpty()) {
      shown.remove(Options.LANES.flag());
    }
    List<String> words = new ArrayList<>();
    String before = "";
    for (String word : command) {
      words.add(before.matches("-[\\w.-]+") && isSensitive(before) ? HIDDEN : masked(word));
      before = word;
    }
    return new Identity(name, user, shown, words);
  }

  /** One word may be a whole script, so all that follows a sensitive name in it goes. */
  private static String masked(String text) {
    String safe = PASSWORD_IN_URL.matcher(text).replaceAll("$1" + HIDDEN + "@");
    Matcher name = NAME.matcher(safe);
    while (name.find()) {
      if (isSensitive(name.group())) {
        return safe.substring(0, name.end()) + HIDDEN;
      }
    }
    return safe;
  }

  private static boolean isSensitive(String name) {
    return SENSITIVE.matcher(name).find();
  }
}
