package io.weft.data.file;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/**
 * Refuses Delta, Hudi, Iceberg and Hive ACID tables. Their folders also hold rows that have been
 * deleted or replaced, and only the table's own log says which.
 */
final class TableFormats {
  private static final Pattern ACID_FOLDER =
      Pattern.compile("(delete_)?delta_\\d{7,}_\\d{7,}(_.*)?|base_\\d{7,}(_v\\d+)?");
  private static final String SPARK = "in Spark, %s.write.parquet(FOLDER)";

  private TableFormats() {}

  /** Checks a folder by the names of all that it holds, hidden or not. */
  static void checkFolder(FileSystem fs, Path folder, FileStatus[] children) throws IOException {
    for (FileStatus child : children) {
      if (child.isDirectory()) {
        checkChild(fs, folder, child.getPath().getName());
      }
    }
  }

  /**
   * Checks the folders above a file or folder that the user named, as far up as a table could
   * reach: through {@code key=value} folders, and Iceberg's {@code data}.
   *
   * @param checked the folders that need no second look; those that this call checks are added
   */
  static void checkAbove(FileSystem fs, FileStatus named, Set<Path> checked) throws IOException {
    Path inner = named.getPath();
    boolean mayBeInside = named.isFile() || isInsideTable(inner);
    for (Path folder = inner.getParent();
        mayBeInside && folder != null && checked.add(folder);
        folder = folder.getParent()) {
      checkChild(fs, folder, ACID_FOLDER.matcher(inner.getName()).matches() ? inner.getName() : "");
      for (String log :
          inner.getName().equals("data") ? List.of("metadata") : List.of("_delta_log", ".hoodie")) {
        if (holds(fs, new Path(folder, log))) {
          checkChild(fs, folder, log);
        }
      }
      inner = folder;
      mayBeInside = isInsideTable(inner);
    }
  }

  /** A folder that the user may not look into hides no table of theirs. */
  private static boolean holds(FileSystem fs, Path path) throws IOException {
    try {
      return fs.exists(path);
    } catch (AccessControlException | AccessDeniedException e) {
      return false;
    }
  }

  private static boolean isInsideTable(Path folder) {
    String name = folder.getName();
    return name.contains("=") || name.equals("data") || ACID_FOLDER.matcher(name).matches();
  }

  private static void checkChild(FileSystem fs, Path folder, String name) throws IOException {
    if (name.equals("_delta_log")) {
      throw refusal(folder, "a Delta", SPARK.formatted("spark.read.format(\"delta\").load(TABLE)"));
    } else if (name.equals(".hoodie")) {
      throw refusal(folder, "a Hudi", SPARK.formatted("spark.read.format(\"hudi\").load(TABLE)"));
    } else if (name.equals("metadata")
        && fs.listStatus(new Path(folder, name), file -> file.getName().endsWith(".metadata.json"))
                .length
            > 0) {
      throw refusal(folder, "an Iceberg", SPARK.formatted("spark.table(TABLE)"));
    } else if (ACID_FOLDER.matcher(name).matches()) {
      throw refusal(
          folder,
          "a Hive ACID",
          "in Hive, INSERT OVERWRITE DIRECTORY 'FOLDER' STORED AS PARQUET SELECT * FROM TABLE");
    }
  }

  private static BadInputException refusal(Path folder, String kind, String export) {
    return new BadInputException(
        "%s is %s table, whose files also hold rows that were deleted or replaced. Export it, and give that folder: %s."
            .formatted(folder, kind, export));
  }
}
