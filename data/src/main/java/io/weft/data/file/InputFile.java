package io.weft.data.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.weft.core.hdfs.InputFileSystems;
import io.weft.core.settings.InputFormat;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A file as it was when the input was listed. In a message it is shown as its path. */
public record InputFile(String uri, long length, long modified, boolean compressed) {
  private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

  /** A function that may open the file. */
  public interface Function<T> {
    T apply(InputFile file) throws IOException;
  }

  public static long totalLength(List<InputFile> files) {
    return files.stream().mapToLong(InputFile::length).sum();
  }

  public Path path() {
    return new Path(URI.create(uri));
  }

  @Override
  public String toString() {
    return path().toString();
  }

  /**
   * An error whose message is this file's path followed by {@code predicate}, such as "is not
   * Parquet".
   */
  public BadInputException refuse(String predicate) {
    return new BadInputException(this + " " + predicate + ".");
  }

  /** The name in lower case, without a codec's suffix. */
  public String bareName() {
    String name = path().getName().toLowerCase(Locale.ROOT);
    return compressed ? name.substring(0, Math.max(0, name.lastIndexOf('.'))) : name;
  }

  public InputFormat formatByName() {
    return InputFormat.ofFileName(bareName());
  }

  /** The values of the {@code key=value} folders above the file, as Hive and Spark write them. */
  public Map<String, String> partitions() {
    Map<String, String> values = new TreeMap<>();
    for (Path folder = path().getParent(); folder != null; folder = folder.getParent()) {
      List<String> parts = Splitter.on('=').limit(2).splitToList(folder.getName());
      if (parts.size() == 2) {
        String value = parts.get(1);
        values.putIfAbsent(unescape(parts.get(0)), value.equals(HIVE_NULL) ? "" : unescape(value));
      }
    }
    return values;
  }

  /** Opens the file, unless it is no longer the one that was listed. */
  public FSDataInputStream open(Configuration conf) throws IOException {
    Path path = path();
    FileSystem fs = fileSystem(conf);
    FileStatus now;
    try {
      now = fs.getFileStatus(path);
    } catch (FileNotFoundException e) {
      throw BadInputException.changed(path + " is gone");
    }
    if (now.getLen() != length) {
      throw BadInputException.changed(
          path + " had " + length + " bytes and now has " + now.getLen());
    }
    if (now.getModificationTime() != modified) {
      throw BadInputException.changed(path + " has a new modification time");
    }
    return fs.open(path);
  }

  /**
   * The file's file system. If this node lacks the jars for it, although the client had them, the
   * error says so.
   */
  private FileSystem fileSystem(Configuration conf) throws IOException {
    try {
      return InputFileSystems.of(path(), conf);
    } catch (IOException | RuntimeException | LinkageError e) {
      Optional<String> missing = MissingFileSystem.describe(e);
      if (missing.isEmpty()) {
        throw e;
      }
      throw new BadInputException(
          "%s cannot be read on this node: %s. Add the file system's jars to yarn.application.classpath."
              .formatted(this, missing.get()),
          e);
    }
  }

  /**
   * Undoes the %XX escapes in a folder's name. Unlike in a URL, a plus sign or a stray percent sign
   * stands for itself.
   */
  private static String unescape(String text) {
    // pyarrow escapes each byte of a letter beyond ASCII, so the escapes are undone as bytes.
    Matcher escapes = ESCAPE.matcher(new String(text.getBytes(UTF_8), ISO_8859_1));
    String bytes =
        escapes.replaceAll(
            hex ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex.group(1), 16))));
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }
}
