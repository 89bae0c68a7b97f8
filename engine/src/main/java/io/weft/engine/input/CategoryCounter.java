package io.weft.engine.input;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.data.schema.Categories;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Counts the commonest categories of each column in one lane, for a model that numbers them. The
 * result depends only on the lane's rows and their order. For one thread.
 */
final class CategoryCounter {
  /** The most categories of a column that are counted at once. */
  private static final int MOST_COUNTED = 16_384;

  /** In a column with more categories than this, one that a lane has only once is not sent. */
  private static final int MANY = 1000;

  /**
   * The most categories that a lane sends in all columns together, and the most characters of their
   * texts.
   */
  private static final int MOST_SENT = 100_000;

  private static final int MOST_CHARACTERS = 4 << 20;

  /** Finds the texts of some keys of each column. */
  interface Texts {
    Categories of(List<Set<Long>> keys) throws IOException;
  }

  private final Fields fields;
  private final boolean keepsFirst;
  private final List<Multiset<Long>> counts;

  /** With {@code keepsFirst} it keeps the categories that come first, as release 0.1.0 did. */
  CategoryCounter(Fields fields, boolean keepsFirst) {
    this.fields = fields;
    this.keepsFirst = keepsFirst;
    counts =
        Stream.<Multiset<Long>>generate(HashMultiset::create).limit(fields.columns.length).toList();
  }

  void add(int place, long key) {
    Multiset<Long> known = counts.get(place);
    if (known.elementSet().size() == MOST_COUNTED && !known.contains(key)) {
      if (keepsFirst) {
        return;
      }
      forgetTheRarerHalf(known);
    }
    known.add(key);
  }

  /** By field, how often each category occurs. */
  Map<Integer, Map<String, Long>> commonest(Texts source) throws IOException {
    long used = Math.max(1, counts.stream().filter(column -> !column.isEmpty()).count());
    long all = counts.stream().mapToLong(column -> column.elementSet().size()).sum();
    List<List<Long>> chosen = new ArrayList<>();
    List<Set<Long>> wanted = new ArrayList<>();
    for (int place = 0; place < counts.size(); place++) {
      Multiset<Long> column = counts.get(place);
      int least = !keepsFirst && column.elementSet().size() > MANY ? 2 : 1;
      chosen.add(
          Multisets.copyHighestCountFirst(column).elementSet().stream()
              .filter(key -> column.count(key) >= least)
              .limit(all <= MOST_SENT ? all : MOST_SENT / used)
              .toList());
      wanted.add(hasTexts(place) ? new HashSet<>(chosen.get(place)) : Set.of());
    }
    Categories texts = source.of(wanted);
    Map<Integer, Map<String, Long>> byField = new TreeMap<>();
    for (int place = 0; place < counts.size(); place++) {
      long room = MOST_CHARACTERS / used;
      for (long key : chosen.get(place)) {
        String text = hasTexts(place) ? texts.textOf(place, key) : Long.toString(key);
        if (text != null && (keepsFirst || text.length() <= room)) {
          room -= text.length();
          byField
              .computeIfAbsent(fields.firstOf(place), unused -> new TreeMap<>())
              .put(text, (long) counts.get(place).count(key));
        }
      }
    }
    return byField;
  }

  private boolean hasTexts(int place) {
    Column column = fields.columns[place];
    return column.categorical() || column.type() == ColumnType.MAP;
  }

  /**
   * Misra and Gries's method: the median is taken from every count, so a common category stays
   * however late it first comes.
   */
  private static void forgetTheRarerHalf(Multiset<Long> known) {
    int[] sorted = known.entrySet().stream().mapToInt(Multiset.Entry::getCount).sorted().toArray();
    int median = sorted[sorted.length / 2];
    List.copyOf(known.elementSet()).forEach(key -> known.remove(key, median));
  }
}
