package io.weft.data.schema;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.api.ColumnType;
import io.weft.core.SplitMix64;
import io.weft.core.features.Column;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns cells into the entries of a parsed row, by their columns' types. For one thread.
 *
 * <pre>
 * type              entries       key                    number
 * number            one           its exact value, or 0  itself
 * time              one           its whole seconds      its seconds
 * category          one           its hash               1
 * list of those     each item     its hash               1
 * numbers, vector   each element  its index              itself
 * map               each item     its key's hash         its value
 * </pre>
 *
 * <p>A missing value has no entry. No key occurs twice in a cell.
 */
public final class ColumnParser {
  /** Stands for the group whose id is 0. */
  private static final long GROUP_ZERO = SplitMix64.GAMMA;

  private final Schema schema;
  private final Column[] columns;
  private final @Nullable Categories categories;
  private final Cell item;
  // For the cells that are given as objects.
  private final Row given = new Row();
  private final Cell givenCell;

  private final Set<Long> seen = new HashSet<>();

  /** {@code categories} is null unless their text must be kept. */
  public ColumnParser(Schema schema, @Nullable Categories categories) {
    this.schema = schema;
    this.categories = categories;
    columns = schema.columns().toArray(Column[]::new);
    item = new Cell(Cell.DecimalMark.POINT, schema.missing());
    givenCell = new Cell(Cell.DecimalMark.POINT, schema.missing());
  }

  /**
   * Appends a table's row with label 0 and weight 1.
   *
   * @param cells by column name. Others are ignored
   * @throws IllegalArgumentException if a column is absent or a value is bad; nothing is appended
   */
  public void addRow(Map<String, ?> cells, Rows into) {
    Row row = given;
    Cell cell = givenCell;
    row.clear();
    for (int place = 0; place < columns.length; place++) {
      Column column = columns[place];
      Object value = cells.get(column.name());
      checkArgument(
          value != null || cells.containsKey(column.name()) || column.optional(),
          "The row has no column %s. Give it, as null if it is missing.",
          column.name());
      cell.setObject(value);
      try {
        add(place, cell, row);
      } catch (BadRowException e) {
        throw new IllegalArgumentException(e.what + ".", e);
      }
    }
    row.appendTo(into);
  }

  public void add(int place, Cell cell, Row row) throws BadRowException {
    Column column = columns[place];
    if (column.values() == Column.Values.LONG_IDS && cell.isRoundedWhole()) {
      throw new BadRowException(
          cell.quote(column.name())
              + " is an id that lost its last digits as a floating-point number",
          "Export the column as 64-bit integers or as text; in pandas, with the type Int64");
    }
    if (column.values() == Column.Values.FLAGS && (cell.number() == 0 || cell.number() == 1)) {
      cell.setBoolean(cell.number() == 1);
    }
    switch (column.type()) {
      case NUMBER -> {
        double number = number(cell, column);
        if (!Double.isNaN(number)) {
          row.addCell(
              place,
              number == Math.rint(number) && !schema.firstRelease() ? cell.exact(number) : 0,
              number);
        }
      }
      case CATEGORY -> {
        if (!cell.isMissing(column.verbatim())) {
          row.addCell(place, key(place, cell), 1);
        }
      }
      case TIME -> addTime(place, cell, row);
      case CATEGORY_LIST, NUMBER_LIST, MAP, VECTOR -> addItems(place, cell, row);
    }
  }

  /** The number that the rows of a group share. It is 0 only for a missing cell. */
  public static long groupOf(Cell cell, String name) throws BadRowException {
    if (cell.isMissing(true)) {
      return 0;
    }
    long key = cell.categoryKey(KeyScheme.NAME, 0, new Column(name, ColumnType.CATEGORY));
    return key == 0 ? GROUP_ZERO : key;
  }

  /** NaN if the cell is missing. */
  private double number(Cell cell, Column column) throws BadRowException {
    double number = schema.firstRelease() ? cell.asFloat() : cell.numberOrFlag();
    if (!Float.isFinite((float) number) && !cell.isMissingNumber()) {
      throw cell.badNumber(number, column.name());
    }
    return number;
  }

  private long key(int place, Cell cell) throws BadRowException {
    long key = cell.categoryKey(schema.hashing(), place, columns[place]);
    if (categories != null) {
      categories.add(place, key, cell);
    }
    return key;
  }

  private void addTime(int place, Cell cell, Row row) throws BadRowException {
    if (cell.isMissingNumber()) {
      return;
    }
    Time time = cell.time();
    if (time == null) {
      throw new BadRowException(
          cell.quote(columns[place].name()) + " is not a time",
          "Write times as 2024-02-29 12:30:05, name the text in --missing, or train with the column"
              + " in --categorical or --ignore");
    }
    row.addCell(place, time.seconds(), time.number());
  }

  private void addItems(int place, Cell cell, Row row) throws BadRowException {
    Column column = columns[place];
    if (cell.isMissing(false)) {
      return;
    }
    Items items = cell.items();
    if (items == null
        || (column.type() == ColumnType.MAP && !items.hasKeys() && items.count() > 0)) {
      throw new BadRowException(
          cell.quote(column.name())
              + " is not a "
              + (column.type() == ColumnType.MAP ? "map" : "list"),
          "Write it as JSON, or train with the column in --ignore");
    }
    seen.clear();
    if (column.type() == ColumnType.CATEGORY_LIST) {
      addCategories(place, items, row);
    } else if (column.type() == ColumnType.MAP) {
      addMap(place, items, row);
    } else {
      addElements(place, items, row);
    }
  }

  /** The items of a map of texts are the categories KEY=VALUE. */
  private void addCategories(int place, Items items, Row row) throws BadRowException {
    for (int i = 0; i < items.count(); i++) {
      items.value(i, item);
      if (!item.isMissing(true)) {
        if (items.hasKeys()) {
          String value = item.text();
          items.key(i, item);
          item.setText(item.text() + "=" + value);
        }
        long key = key(place, item);
        if (seen.add(key)) {
          row.addCell(place, key, 1);
        }
      }
    }
  }

  private void addMap(int place, Items items, Row row) throws BadRowException {
    for (int i = 0; i < items.count(); i++) {
      items.value(i, item);
      double number = number(item, columns[place]);
      items.key(i, item);
      if (!Double.isNaN(number)) {
        long key = key(place, item);
        if (seen.add(key)) {
          row.addCell(place, key, number);
        }
      }
    }
  }

  /**
   * Gives a dense and a sparse vector the same entries: every element that is a field, and beyond
   * those the ones that are not 0.
   */
  private void addElements(int place, Items items, Row row) throws BadRowException {
    Column column = columns[place];
    for (int i = 0; i < items.count(); i++) {
      long index = items.hasKeys() ? index(items, i, column) : i;
      items.value(i, item);
      double number = number(item, column);
      boolean isNew = !items.hasKeys() || seen.add(index);
      if (isNew && !Double.isNaN(number) && (number != 0 || index < column.size())) {
        row.addCell(place, index, number);
      }
    }
    for (long index = 0; items.hasKeys() && index < column.size(); index++) {
      if (!seen.contains(index)) {
        row.addCell(place, index, 0);
      }
    }
  }

  private long index(Items items, int i, Column column) throws BadRowException {
    items.key(i, item);
    double index = item.number();
    if (!(index >= 0) || index != Math.rint(index)) {
      throw new BadRowException(
          "the index " + item.quote(column.name()) + " is not a whole number of 0 or more",
          "Check the vector");
    }
    return (long) index;
  }
}
