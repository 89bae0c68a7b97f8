package io.weft.client;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a mistyped word was meant to be. */
final class Spelling {
  private Spelling() {}

  /**
   * A word that starts or ends with what was typed comes first; otherwise the fewest edits decide.
   */
  static String nearest(String typed, Collection<String> words) {
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    return Collections.min(
        words,
        Comparator.comparing(
                (String word) ->
                    !word.startsWith(typed) && !word.endsWith(typed.replaceFirst("^--", "-")))
            .thenComparing(word -> edits.apply(typed, word)));
  }
}
