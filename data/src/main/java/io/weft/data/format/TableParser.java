package io.weft.data.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Categories;
import io.weft.data.schema.Cell;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Row;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes rows from the cells of one file of a table, finding columns by name. For one thread. */
public final class TableParser {
  /** The cells of the row that a reader is at. */
  public interface Cells {
    /**
     * Sets {@code into} to a cell's text, or to its number if that is asked for and it is stored as
     * one.
     */
    void get(int index, boolean asNumber, Cell into) throws IOException;
  }

  private final ReadContext context;
  private final Cell cell;
  private final Schema.Column[] columns;
  private final @Nullable String label;
  private final @Nullable String weight;

  /**
   * Where each feature's cell is found. 0 and up is a column of the file. -1 and down is one of
   * {@link #constants}, the values of the file's {@code key=value} folders. The next three fields
   * work the same way.
   */
  private final int[] featureAt;

  private final int[] idAt;
  private final int labelAt;
  private final int weightAt;
  private final List<byte[]> constants = new ArrayList<>();
  private final BitSet used = new BitSet();

  /**
   * Finds the columns in one file of the table.
   *
   * @param names the file's columns, in its order
   * @throws BadInputException if they are not the table's
   */
  public TableParser(InputFile file, List<String> names, Cell.DecimalMark mark, ReadContext context)
      throws BadInputException {
    InputLayout layout = context.layout();
    Map<String, Integer> places = new HashMap<>();
    names.forEach(name -> places.put(name, places.size()));
    if (names.size() != layout.fileColumns().size()
        || !places.keySet().containsAll(layout.fileColumns())) {
      throw Columns.disagree(file, names, layout.fileColumns());
    }
    this.context = context;
    cell = new Cell(mark);
    columns = layout.schema().columns().toArray(Schema.Column[]::new);
    label = layout.readsLabel() ? layout.schema().label() : null;
    weight = layout.labelled() ? layout.schema().weight() : null;
    featureAt = new int[columns.length];
    for (int i = 0; i < columns.length; i++) {
      featureAt[i] = find(columns[i].name(), places, file);
    }
    idAt = new int[layout.ids().size()];
    for (int i = 0; i < idAt.length; i++) {
      idAt[i] = find(layout.ids().get(i), places, file);
    }
    labelAt = label == null ? 0 : find(label, places, file);
    weightAt = weight == null ? 0 : find(weight, places, file);
  }

  /** The indexes of the file's columns that are read. */
  public int[] used() {
    return used.stream().toArray();
  }

  public void parse(Cells cells, Row into) throws IOException, BadRowException {
    into.clear();
    Categories categories = context.categories();
    for (int place = 0; place < columns.length; place++) {
      Schema.Column column = columns[place];
      int before = into.entries;
      load(cells, featureAt[place], !column.categorical());
      cell.addTo(into, place, column);
      if (categories != null && column.categorical() && into.entries > before) {
        categories.add(place, column.name(), into.keys[before], cell);
      }
    }
    if (weight != null) {
      load(cells, weightAt, true);
      into.weight = cell.number();
      if (!Float.isFinite(into.weight) || into.weight < 0) {
        throw new BadRowException(
            "the weight " + cell.quote(weight) + " is not a finite number of 0 or more",
            "Give every row a weight, or check --weight");
      }
    }
    // The label is read last, so that a bad row cannot add a class.
    if (label != null) {
      load(cells, labelAt, !context.layout().target().hasClasses());
      into.label = context.labels().read(cell, label);
    }
  }

  public List<String> ids(Cells cells) throws IOException {
    String[] ids = new String[idAt.length];
    for (int i = 0; i < ids.length; i++) {
      load(cells, idAt[i], false);
      ids[i] = cell.text();
    }
    return List.of(ids);
  }

  private void load(Cells cells, int at, boolean asNumber) throws IOException {
    if (at >= 0) {
      cells.get(at, asNumber, cell);
    } else {
      byte[] constant = constants.get(-1 - at);
      cell.setText(constant, 0, constant.length);
    }
  }

  private int find(String name, Map<String, Integer> places, InputFile file)
      throws BadInputException {
    Integer place = places.get(name);
    if (place != null) {
      used.set(place);
      return place;
    }
    String value = file.partitions().get(name);
    if (value == null) {
      throw file.refuse(
          "is in no folder named %s=VALUE, as other parts are. Move it into one, or leave it out of the input"
              .formatted(InputExcerpt.name(name)));
    }
    constants.add(value.getBytes(UTF_8));
    return -constants.size();
  }
}
