package io.weft.am.web;

import static io.weft.core.SecretMasking.HIDDEN;
import static io.weft.core.SecretMasking.isSensitive;
import static io.weft.core.SecretMasking.masked;

import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What does not change about a job, as its page shows it.
 *
 * @param settings by flag, with secrets hidden
 * @param command a user's own, with secrets hidden; empty for a built-in job
 */
public record JobIdentity(
    String name, String user, Map<String, String> settings, List<String> command) {

  /** Every {@code --env} value is hidden, since no name tells for sure which is a secret. */
  public static JobIdentity of(String name, String user, Settings settings, List<String> command) {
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

    List<String> words = new ArrayList<>();
    String before = "";
    for (String word : command) {
      words.add(before.matches("-[\\w.-]+") && isSensitive(before) ? HIDDEN : masked(word));
      before = word;
    }
    return new JobIdentity(name, user, shown, words);
  }
}
