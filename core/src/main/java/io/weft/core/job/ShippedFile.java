package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;

/**
 * An entry of YARN's distributed cache.
 *
 * @param name where it appears in a container's working folder; it may lie in a subfolder
 * @param lasting whether later jobs may use it too, so that a node should keep its copy
 */
public record ShippedFile(
    String name, String uri, Packing packing, boolean lasting, long length, long modified) {
  /**
   * The names that are safe in the NodeManager's launch script, in any locale. That quotes a file's
   * name but not its folder's, so a folder may have fewer characters.
   */
  private static final Pattern SAFE_NAME = Pattern.compile("([\\w.+=@,-]+/)*[\\w.+=@,~() -]+");

  /** What the stored file is. */
  public enum Packing {
    FILE,
    /** YARN unpacks it into a folder. */
    ARCHIVE,
    /** A zip that the agent unpacks, since a NodeManager's locale may lack the names in it. */
    FOLDER
  }

  public static ShippedFile of(String name, FileStatus file, Packing packing, boolean lasting) {
    return new ShippedFile(
        name,
        file.getPath().toUri().toString(),
        packing,
        lasting,
        file.getLen(),
        file.getModificationTime());
  }

  /** A file of Weft's own. */
  public static ShippedFile of(String name, FileStatus file, boolean lasting) {
    return of(name, file, Packing.FILE, lasting);
  }

  public static boolean isSafeForYarn(String name) {
    return SAFE_NAME.matcher(name).matches();
  }

  /** Where YARN puts it. If that is not its {@link #name}, the agent does the rest. */
  public String localizedName() {
    return packing != Packing.FOLDER && isSafeForYarn(name)
        ? name
        : JobFiles.localized("shipped/" + Hashing.sha256().hashString(name, UTF_8));
  }
}
