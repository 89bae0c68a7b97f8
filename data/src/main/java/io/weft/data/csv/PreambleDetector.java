package io.weft.data.csv;

import io.weft.data.format.Columns;
import io.weft.data.schema.CellSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Recognizes the titles, comments and blank lines that may stand above a CSV table. */
final class PreambleDetector {
  /** The most lines above a table, besides blank lines and comments. */
  static final int MAX_LINES = 100;

  private PreambleDetector() {}

  /** Whether a record at the top of a file is neither the header nor possibly a row. */
  static boolean isTitle(List<String> cells, int width, Dialect dialect) {
    boolean fits = cells.size() == width;
    if (isBlank(cells)) {
      return dialect.header() || !fits || width == 1;
    }
    if (!fits && isComment(cells)) {
      return true;
    }
    long filled = cells.stream().filter(cell -> !cell.isEmpty()).count();
    if (dialect.header()) {
      // A spreadsheet pads its title with empty cells.
      return !fits || (2 * filled <= width && cells.get(width - 1).isEmpty());
    }
    if (cells.stream().anyMatch(CellSyntax::isNumber)) {
      return false;
    }
    return fits
        ? width > 1 && filled == 1 && dialect.startsWithNumber() && CellSyntax.isWord(cells.get(0))
        : 2L * cells.size() <= width;
  }

  /** Whether a record is the header of a part of a table, which may have gained or lost columns. */
  static boolean isHeader(List<String> cells, Set<String> known) {
    List<String> names = names(cells);
    long shared =
        IntStream.range(0, cells.size())
            .filter(i -> !cells.get(i).isEmpty() && known.contains(names.get(i)))
            .count();
    return shared >= Math.min(2, known.size())
        && 2 * shared >= Math.min(cells.size(), known.size());
  }

  static boolean isBlank(List<String> cells) {
    return cells.stream().allMatch(String::isEmpty);
  }

  /**
   * Whether a record is a comment. A row may start with #ff0000 or #N/A, so a record of several
   * cells is a comment only if it starts with "# " or "##".
   */
  static boolean isComment(List<String> cells) {
    String first = cells.get(0);
    return first.startsWith("#")
        && (cells.size() == 1 || first.startsWith("# ") || first.startsWith("##"));
  }

  /** The column names in a header. */
  static List<String> names(List<String> cells) {
    List<String> names = new ArrayList<>();
    for (String cell : cells) {
      // NumPy writes its header as a comment.
      String name = names.isEmpty() && cell.startsWith("# ") ? cell.substring(2).strip() : cell;
      names.add(name.isEmpty() ? Columns.unnamed(names.size()) : name);
    }
    return names;
  }
}
