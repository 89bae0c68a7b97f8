package io.weft.ps.table;

import io.weft.api.Table;
import java.util.List;

/**
 * The groups of a model's sparse tables. Tables that the same columns feed are a group, and a batch
 * has one set of keys for each group.
 *
 * @param columns those of each group, in order; empty for all columns. There is at least one group
 */
public record TableGroups(List<List<String>> columns) {
  public static TableGroups of(List<Table> tables) {
    List<List<String>> columns =
        tables.stream().filter(Table::isSparse).map(Table::columns).distinct().toList();
    return new TableGroups(columns.isEmpty() ? List.of(List.of()) : columns);
  }

  public int count() {
    return columns.size();
  }

  /** A sparse table's group. It is 0 for a dense table, which has no keys. */
  public int groupOf(Table table) {
    return table.isSparse() ? columns.indexOf(table.columns()) : 0;
  }
}
