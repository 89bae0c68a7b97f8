package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which keys get a row, and which keep it.
 *
 * <p>With {@code --min-count}, each group of tables has one more table on the wire. In its place in
 * a gradient the worker gives the number of the batch's rows that have each key, in the first
 * epoch, and later zeros. So the counts are summed, sent again and dropped exactly as gradients
 * are.
 *
 * @param expireAfter a key that so many jobs in a row did not see is left out of the model
 * @param hasAges whether the job started from a saved model, so that some keys may be older than it
 */
public record KeyRules(int minCount, int expireAfter, boolean hasAges) {
  public static KeyRules of(Settings settings) {
    return new KeyRules(
        settings.get(Options.MIN_COUNT),
        settings.find(Options.EXPIRE_AFTER).orElse(Integer.MAX_VALUE),
        settings.has(Options.INIT_MODEL));
  }

  public boolean countsRows() {
    return minCount > 1;
  }

  /** The model's tables, and after them any for the counts, in the order of the groups. */
  public List<Table> exchanged(List<Table> model) {
    return countsRows()
        ? Stream.concat(model.stream(), forEachGroup(model, "weft_counts_")).toList()
        : model;
  }

  /** The model's tables, and after them any for the ages, in the order of the groups. */
  List<Table> stored(List<Table> model) {
    return hasAges
        ? Stream.concat(model.stream(), forEachGroup(model, "weft_ages_")).toList()
        : model;
  }

  private static Stream<Table> forEachGroup(List<Table> model, String prefix) {
    TableGroups groups = TableGroups.of(model);
    return IntStream.range(0, model.stream().anyMatch(Table::isSparse) ? groups.count() : 0)
        .mapToObj(
            group ->
                Table.sparse(prefix + group, 1)
                    .fedBy(groups.columns().get(group))
                    .withUpdate(Table.Update.SUMMED));
  }
}
