package io.weft.data.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.weft.core.features.Column;
import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.ColumnParser;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Row;
import io.weft.data.schema.Schema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes rows from the cells of one file of a table, finding columns by name. For one thread. */
public final class TableParser {
  /** The cells of the row that a reader is at. */
  public interface Cells {
    void get(int index, Cell into);

    /** The same with any spaces around it. */
    default void getAsWritten(int index, Cell into) {
      get(index, into);
    }

    /** Whether the file declares its types, so that its text is text and nothing else. */
    default boolean isTyped() {
      return false;
    }
  }

  private final ReadContext context;
  private final Cell cell;
  private final ColumnParser features;
  private final @Nullable String label;
  private final @Nullable String weight;
  private final @Nullable String group;

  /**
   * Where each feature's cell is found. 0 and up is a column of the file. -1 and down is one of
   * {@link #constants}: the value of a {@code key=value} folder, or an empty cell for a column that
   * this file lacks. The next fields work the same way.
   */
  private final int[] featureAt;

  private final int[] idAt;
  private final int[] moreLabelsAt;
  private final int labelAt;
  private final int weightAt;
  private final int groupAt;
  private final List<byte[]> constants = new ArrayList<>();
  private final BitSet used = new BitSet();

  /**
   * Finds the columns in one file of the table. A feature that the file lacks is missing in its
   * rows.
   *
   * @param names the file's columns, in its order
   * @throws BadInputException if the file seems to be of another table, or lacks a label or the
   *     weight
   */
  public TableParser(InputFile file, List<String> names, Cell.DecimalMark mark, ReadContext context)
      throws BadInputException {
    InputLayout layout = context.layout();
    Schema schema = layout.schema();
    Map<String, Integer> places = new HashMap<>();
    names.forEach(name -> places.put(name, places.size()));
    label = layout.readsLabel() ? schema.label() : null;
    weight = layout.labelled() ? schema.weight() : null;
    group = schema.group();
    Set<String> known = Set.copyOf(layout.fileColumns());
    boolean lacksRole =
        Stream.concat(Stream.of(label, weight), layout.moreLabels().stream())
            .anyMatch(name -> name != null && known.contains(name) && !places.containsKey(name));
    if (lacksRole || places.size() < names.size() || !Columns.areOfOneTable(names, known)) {
      throw Columns.disagree(file, names, layout.fileColumns());
    }
    this.context = context;
    cell = new Cell(mark, schema.missing());
    features = new ColumnParser(schema, context.categories());
    Set<String> mayLack = new HashSet<>(known);
    schema.columns().stream()
        .filter(Column::optional)
        .forEach(column -> mayLack.add(column.name()));
    Places finder = new Places(file, places, mayLack);
    featureAt = finder.find(Lists.transform(schema.columns(), Column::name));
    idAt = finder.find(layout.ids());
    moreLabelsAt = finder.find(layout.moreLabels());
    labelAt = finder.find(label);
    weightAt = finder.find(weight);
    groupAt = finder.find(group);
  }

  /** The indexes of the file's columns that are read. */
  public int[] used() {
    return used.stream().toArray();
  }

  public void parse(Cells cells, Row into) throws BadRowException {
    into.clear();
    for (int place = 0; place < featureAt.length; place++) {
      features.add(place, load(cells, featureAt[place]), into);
    }
    if (weight != null) {
      into.weight = Double.isNaN(load(cells, weightAt).number()) ? Float.NaN : cell.asFloat();
      if (!Float.isFinite(into.weight) || into.weight < 0) {
        throw new BadRowException(
            "the weight " + cell.quote(weight) + " is not a finite number of 0 or more",
            "Give every row a weight, or check --weight");
      }
    }
    if (group != null) {
      into.group = ColumnParser.groupOf(load(cells, groupAt), group);
    }
    parseMoreLabels(cells, into);
    // The label is read last, so that a bad row cannot add a class.
    if (label != null) {
      into.label = context.labels().read(load(cells, labelAt), label, cells.isTyped());
    }
  }

  /** See {@link RowSource#forEachId}. */
  public void forEachId(Cells cells, ObjIntConsumer<Cell> action) {
    for (int i = 0; i < idAt.length; i++) {
      action.accept(load(cells, idAt[i]), i);
    }
  }

  /** See {@link RowSource#ids}. */
  public List<@Nullable Object> ids(Cells cells) {
    List<@Nullable Object> ids = new ArrayList<>(idAt.length);
    for (int at : idAt) {
      if (at >= 0) {
        cells.getAsWritten(at, cell);
      } else if (load(cells, at).text().isEmpty()) {
        cell.setNull();
      }
      ids.add(cell.toObject());
    }
    return ids;
  }

  private void parseMoreLabels(Cells cells, Row into) throws BadRowException {
    if (into.moreLabels.length != moreLabelsAt.length) {
      into.moreLabels = new float[moreLabelsAt.length];
    }
    for (int i = 0; i < moreLabelsAt.length; i++) {
      into.moreLabels[i] = (float) load(cells, moreLabelsAt[i]).numberOrFlag();
      if (!Float.isFinite(into.moreLabels[i])) {
        throw new BadRowException(
            "the label "
                + cell.quote(context.layout().moreLabels().get(i))
                + " is not a finite number",
            "Only the first label may have words; write the others as numbers, or as true and"
                + " false");
      }
    }
  }

  private Cell load(Cells cells, int at) {
    if (at >= 0) {
      cells.get(at, cell);
    } else {
      byte[] constant = constants.get(-1 - at);
      cell.setText(constant, 0, constant.length);
    }
    return cell;
  }

  /** Looks columns up in one file, and in the folders above it. */
  private final class Places {
    private final InputFile file;
    private final Map<String, Integer> places;
    private final Set<String> mayLack;
    private final Map<String, String> folders;

    Places(InputFile file, Map<String, Integer> places, Set<String> mayLack) {
      this.file = file;
      this.places = places;
      this.mayLack = mayLack;
      folders = file.partitions();
    }

    int[] find(List<String> names) throws BadInputException {
      int[] found = new int[names.size()];
      for (int i = 0; i < found.length; i++) {
        found[i] = find(names.get(i));
      }
      return found;
    }

    int find(@Nullable String name) throws BadInputException {
      if (name == null) {
        return 0;
      }
      Integer place = places.get(name);
      if (place != null) {
        used.set(place);
        return place;
      }
      String value = folders.getOrDefault(name, mayLack.contains(name) ? "" : null);
      if (value == null) {
        throw file.refuse(
            "is in no folder named %s=VALUE, as other parts are. Move it into one, or leave it out of the input"
                .formatted(InputExcerpt.name(name)));
      }
      constants.add(value.getBytes(UTF_8));
      return -constants.size();
    }
  }
}
