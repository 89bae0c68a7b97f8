package io.weft.data.schema;

import io.weft.api.Target;
import io.weft.core.features.Classes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads labels. A class gets an id in the order that this process meets it, and blocks store that
 * id, so they need no second parse once the job has agreed on the classes. Several threads may read
 * labels at once, but not while the classes are set.
 */
public final class Labels {
  static final int MAX_CLASSES = Classes.MOST;

  /**
   * The spellings that programs give a whole number: with a sign, a fraction of zeros, or as C's %e
   * prints it. Any other, such as 007, 1.10 or 1E5, may be a code, and is a class as it is written.
   */
  private static final Pattern WHOLE =
      Pattern.compile("[-+]?((0|[1-9]\\d*)([.,]0*)?|\\d[.,]\\d{6,}e\\+\\d\\d)");

  private static final Set<String> FLAGS = Set.of("0", "1", "true", "false");
  private static final String AS_REGRESSION =
      "with --model linear, with --param task=regression for fm, mlp and deepfm, or with --param"
          + " objective=reg:squarederror for xgboost";

  private static final int MAX_LABEL_BYTES = 256;
  private static final int MAX_SPELLINGS = 10 * MAX_CLASSES;

  private final Target target;
  private final boolean byValue;
  private final Map<ByteBuffer, Integer> idsBySpelling = new ConcurrentHashMap<>();
  private final Map<String, Integer> ids = new HashMap<>();
  private final List<String> names = new ArrayList<>();
  private @Nullable List<String> classes;
  private float @Nullable [] classOfId;

  /**
   * With {@code firstRelease}, all spellings of a number are one class, and a number is a float.
   */
  public Labels(Target target, boolean firstRelease) {
    this.target = target;
    byValue = firstRelease;
  }

  /** The class that a label of this text belongs to. */
  public static String classOf(String label, boolean firstRelease) {
    Cell cell = new Cell(Cell.DecimalMark.POINT, List.of());
    cell.setText(label);
    try {
      return new Labels(Target.MULTICLASS, firstRelease).className(cell, null, false);
    } catch (BadRowException e) {
      return label;
    }
  }

  /** The cell's number, or the id of its class. Text that is {@code verbatim} is never missing. */
  public double read(Cell cell, @Nullable String column, boolean verbatim) throws BadRowException {
    if (!target.hasClasses()) {
      double number = byValue ? cell.asFloat() : cell.numberOrFlag();
      if (!Float.isFinite((float) number)) {
        throw notFinite(cell, column);
      }
      return number;
    }
    // As text, a typed NaN could not be told from a declared string.
    if (cell.isTyped() && cell.isMissing(true)) {
      throw notFinite(cell, column);
    }
    Integer id = idsBySpelling.get(cell.view());
    if (id == null) {
      ByteBuffer spelling = ByteBuffer.allocate(cell.view().remaining()).put(cell.view()).flip();
      id = idOf(className(cell, column, verbatim), column);
      if (idsBySpelling.size() < MAX_SPELLINGS && spelling.limit() <= MAX_LABEL_BYTES) {
        idsBySpelling.put(spelling, id);
      }
    }
    return id.doubleValue();
  }

  /**
   * Admits only these classes from now on.
   *
   * @return whether the rows read so far are still right. If not, they must be read again
   */
  public boolean setClasses(List<String> agreed) {
    if (!target.hasClasses() || agreed.equals(classes)) {
      return true;
    }
    boolean areRight = classes == null && Set.copyOf(agreed).containsAll(names);
    if (!areRight) {
      idsBySpelling.clear();
      ids.clear();
      names.clear();
    }
    classes = List.copyOf(agreed);
    classOfId = new float[agreed.size()];
    for (int index = 0; index < agreed.size(); index++) {
      classOfId[ids.computeIfAbsent(agreed.get(index), this::newId)] = index;
    }
    return areRight;
  }

  /**
   * Turns a label that {@link #read} gave into the one that a trainer sees. Once the classes are
   * fixed, that is the index of its class.
   */
  public double resolve(double label) {
    return classOfId == null ? label : classOfId[(int) label];
  }

  /** The class of a label that {@link #resolve} gave. */
  public synchronized String resolvedName(double label) {
    return (classes == null ? names : classes).get((int) label);
  }

  public synchronized String name(int id) {
    return names.get(id);
  }

  private String className(Cell cell, @Nullable String column, boolean verbatim)
      throws BadRowException {
    double number = cell.number();
    if (cell.isMissing(verbatim && !byValue)
        || (byValue && Float.isInfinite((float) number))
        || Decimal.isInfinity(cell.text())) {
      throw notFinite(cell, column);
    }
    if (cell.view().remaining() > MAX_LABEL_BYTES) {
      throw new BadRowException(
          "the label " + cell.quote(column) + " is longer than " + MAX_LABEL_BYTES + " bytes",
          "Check that it is the label");
    }
    if (Double.isNaN(number)) {
      cell.toCategory(column);
    } else if (byValue || WHOLE.matcher(cell.text()).matches()) {
      return Decimal.canonical(cell.text().replace(',', '.'));
    }
    return cell.text();
  }

  private synchronized int idOf(String name, @Nullable String column) throws BadRowException {
    if (!ids.containsKey(name)) {
      String label = "the label " + InputExcerpt.of(name) + InputExcerpt.inColumn(column);
      if (classes != null) {
        throw new BadRowException(
            label + " is not one of the classes " + InputExcerpt.names(classes, 10),
            adviceOn(name, classes));
      }
      if (names.size() == MAX_CLASSES) {
        throw BadRowException.fatal(
            label + " makes more than 1,000 classes",
            "Check --label, merge rare classes, or predict a number: " + AS_REGRESSION);
      }
    }
    return ids.computeIfAbsent(name, this::newId);
  }

  private int newId(String name) {
    names.add(name);
    return names.size() - 1;
  }

  private String adviceOn(String name, List<String> known) {
    for (String other : known) {
      boolean hasStop = name.equalsIgnoreCase(other + ".") || other.equalsIgnoreCase(name + ".");
      if (hasStop || name.equalsIgnoreCase(other)) {
        return "It differs from %s only %s: spell labels alike in all files"
            .formatted(InputExcerpt.of(other), hasStop ? "by a final full stop" : "in case");
      }
    }
    if (FLAGS.containsAll(known) && FLAGS.contains(name)) {
      return "Write the label as true and false in all files, or as 1 and 0 in all";
    }
    return target == Target.BINARY
        ? "Spell labels alike in all files, or for more than two classes train with --model softmax"
            + " or xgboost's --param objective=multi:softprob. Or predict a number: "
            + AS_REGRESSION
        : "Spell labels alike in all files, and train on every class";
  }

  private static BadRowException notFinite(Cell cell, @Nullable String column) {
    return cell.isMissing(false)
        ? new BadRowException(
            "the label " + cell.quote(column) + " is missing", "Give every row a label")
        : new BadRowException(
            "the label " + cell.quote(column) + " is not a finite number",
            "Write plain numbers such as -1234.5; only a classifier takes words");
  }
}
