package io.weft.core;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps what looks like a password or a key out of text that others may read. */
public final class SecretMasking {
  public static final String HIDDEN = "<hidden>";

  private static final Pattern SENSITIVE =
      Pattern.compile(
          "(?i)secret|passw|pwd|token(?!iz|s\\b)|credential|auth(?!or(?!i[sz]))|key\\b");
  private static final Pattern NAME =
      Pattern.compile("(?<![\\w.-])(-[\\w.-]++ |[\\w.-]++[\"']? *+[=:] *+)");
  private static final Pattern PASSWORD_IN_URL =
      Pattern.compile("(://[^/:@\\s]*:)(?!\\d+/)[^@\\s]+@");

  private SecretMasking() {}

  /** Hides all that follows a sensitive name, since one word of a command may be a whole script. */
  public static String masked(String text) {
    String safe = PASSWORD_IN_URL.matcher(text).replaceAll("$1" + HIDDEN + "@");
    Matcher name = NAME.matcher(safe);
    while (name.find()) {
      if (isSensitive(name.group())) {
        return safe.substring(0, name.end()) + HIDDEN;
      }
    }
    return safe;
  }

  public static boolean isSensitive(String name) {
    return SENSITIVE.matcher(name).find();
  }
}
