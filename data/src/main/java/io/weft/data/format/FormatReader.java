package io.weft.data.format;

import io.weft.core.settings.InputFormat;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One input format. An implementation is a public class with no state and a public constructor
 * without arguments, and is listed in {@link InputFormat}.
 *
 * <p>The client calls {@link #inferLayout} once, and the layout travels to every worker, which
 * calls {@link #open} for each file that it reads. A worker decides nothing by looking at the
 * files, so all workers agree on what a row is.
 */
public interface FormatReader {
  static FormatReader of(InputFormat format) {
    try {
      Class<?> type = Class.forName(format.readerClass());
      return type.asSubclass(FormatReader.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("InputFormat names no usable reader for " + format, e);
    }
  }

  /** Whether rows have named columns, rather than indices. */
  default boolean isTable() {
    return true;
  }

  /**
   * Whether a reader can find the rows of an uncompressed file from any byte on. If not, a file is
   * read by its {@link RecordSource#groups}, and a user's program gets whole files.
   */
  boolean isSplittable();

  /**
   * Looks at a bounded sample of the files, and returns the result of {@link LayoutInference#table}
   * or {@link LayoutInference#indexed}.
   *
   * @return null if the files hold no rows
   * @throws BadInputException if the files do not fit the format or the options
   */
  @Nullable InputLayout inferLayout(LayoutInference input) throws IOException;

  RowSource open(InputFile file, ReadContext context) throws IOException;

  /**
   * Opens a splittable file for a user's program, which parses the records itself.
   *
   * @param header false if the user gave {@code --no-header}
   */
  default TextRecords openUnparsed(InputFile file, FileOpener opener, boolean header)
      throws IOException {
    return new TextRecords(file, opener);
  }
}
