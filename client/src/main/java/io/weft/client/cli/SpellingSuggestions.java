package io.weft.client.cli;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import org.apache.commons.lang3.StringUtils;

/** Finds what a mistyped word was meant to be. */
public final class SpellingSuggestions {
  private SpellingSuggestions() {}

  /**
   * A word that starts or ends with what was typed comes first; otherwise the fewest edits decide.
   */
  // Commons Text, which replaces the deprecated edit distance, is not in Hadoop 3.1.
  @SuppressWarnings("deprecation")
  public static String nearest(String typed, Collection<String> words) {
    return Collections.min(
        words,
        Comparator.comparing(
                (String word) ->
                    !word.startsWith(typed) && !word.endsWith(typed.replaceFirst("^--", "-")))
            .thenComparing(word -> StringUtils.getLevenshteinDistance(typed, word)));
  }
}
