package io.weft.data.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.data.file.Format;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.libsvm.LibSvmRows;
import io.weft.data.schema.BadRowException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The first whole lines of a file of text, for the client to look at. */
public record FileHead(InputFile file, byte[] bytes) {
  private static final int MAX_FILES = 16;
  private static final int MAX_LINES = 500;
  private static final int MAX_BYTES = 256 << 10;

  /** Even a very wide table shows a title, its header and a few rows. */
  private static final int MIN_LINES = 8;

  /** Looks at one file, and says whether it held anything. */
  interface Visitor {
    boolean visit(InputFile file) throws IOException;
  }

  /** Visits a few files spread over the input, and the others only while all seem empty. */
  static void visitSome(List<InputFile> files, Visitor visitor) throws IOException {
    int stride = (files.size() + MAX_FILES - 1) / MAX_FILES;
    boolean hasFound = false;
    for (int i = 0; i < files.size(); i += stride) {
      hasFound |= visitor.visit(files.get(i));
    }
    for (int i = 0; i < files.size() && !hasFound; i++) {
      hasFound = i % stride != 0 && visitor.visit(files.get(i));
    }
  }

  /** The heads of a few files that have more than blank lines and comments. */
  public static List<FileHead> sample(List<InputFile> files, Format format, ReadContext context)
      throws IOException {
    List<FileHead> heads = new ArrayList<>();
    visitSome(
        files,
        file -> {
          byte[] bytes = read(file, format, context);
          return bytes.length > 0 && heads.add(new FileHead(file, bytes));
        });
    return heads;
  }

  public LineReader lines() {
    LineReader lines = new LineReader(() -> {});
    lines.start(new ByteArrayInputStream(bytes), 0);
    return lines;
  }

  public String text() {
    return new String(bytes, UTF_8);
  }

  private static byte[] read(InputFile file, Format format, ReadContext context)
      throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    try (LibSvmRows source = new LibSvmRows(file, context)) {
      LineReader lines = source.lines;
      int rows = 0;
      try {
        while (rows < MAX_LINES
            && head.size() < (rows < MIN_LINES ? LineReader.MAX_LINE_BYTES : MAX_BYTES)
            && lines.next()) {
          if (lines.count() == 1) {
            checkText(source);
          }
          head.write(lines.bytes(), lines.from(), lines.to() - lines.from());
          head.write('\n');
          rows += source.isRow() || (format == Format.CSV && isHashedCell(lines)) ? 1 : 0;
        }
      } catch (BadRowException e) {
        throw source.refuse(e.message());
      }
      return rows > 0 ? head.toByteArray() : new byte[0];
    }
  }

  /** Every row of a table may start with a cell such as #ff0000. */
  private static boolean isHashedCell(LineReader lines) {
    byte[] bytes = lines.bytes();
    int at = lines.from();
    return at + 1 < lines.to() && bytes[at] == '#' && Character.isLetterOrDigit(bytes[at + 1]);
  }

  private static void checkText(TextRecords source) throws BadRowException {
    LineReader lines = source.lines;
    String start =
        new String(
            lines.bytes(), lines.from(), Math.min(lines.to() - lines.from(), 4096), ISO_8859_1);
    if (start.startsWith("PAR1") && start.chars().anyMatch(c -> c == 0 || c == 0x15)) {
      throw BadRowException.fatal("this is Parquet, not text", "Give --format parquet");
    }
    if (start.indexOf(0) >= 0) {
      throw BadRowException.fatal(
          "this is not UTF-8 text",
          "Save it as such, give a compressed file its suffix, such as .gz, or check --format");
    }
  }
}
