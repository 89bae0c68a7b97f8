package io.weft.data.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.schema.BadRowException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The first whole lines of a file of text, from which its layout is inferred. */
public record FileHead(InputFile file, byte[] bytes) {
  static final int MAX_FILES = 16;
  private static final int MAX_LINES = 500;
  private static final int MAX_BYTES = 256 << 10;

  /**
   * This many lines are read even beyond {@link #MAX_BYTES}, so that a very wide table still shows
   * a title, its header and a few rows.
   */
  private static final int MIN_LINES = 8;

  /**
   * Visits a few files spread over the input, and the others only while all seem empty.
   *
   * @param visitor says whether a file held anything
   * @return whether any did
   */
  static boolean visitSome(List<InputFile> files, InputFile.Function<Boolean> visitor)
      throws IOException {
    int stride = (files.size() + MAX_FILES - 1) / MAX_FILES;
    boolean hasFound = false;
    for (int i = 0; i < files.size(); i += stride) {
      hasFound |= visitor.apply(files.get(i));
    }
    for (int i = 0; i < files.size() && !hasFound; i++) {
      hasFound = i % stride != 0 && visitor.apply(files.get(i));
    }
    return hasFound;
  }

  /** The heads of a few files that have more than blank lines and comments. */
  public static List<FileHead> sample(LayoutInference input, Pattern comment) throws IOException {
    List<FileHead> heads = new ArrayList<>();
    visitSome(
        input.files(),
        file -> {
          FileHead head = read(file, input.opener(), comment);
          return head.bytes.length > 0 && heads.add(head);
        });
    return heads;
  }

  /** A file's head, which is empty if the file has only blank lines and comments. */
  public static FileHead read(InputFile file, FileOpener opener, Pattern comment)
      throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    int rows = 0;
    try (TextRecords source = new TextRecords(file, opener)) {
      LineReader lines = source.lines;
      try {
        while (rows < MAX_LINES
            && head.size() < (rows < MIN_LINES ? LineReader.MAX_LINE_BYTES : MAX_BYTES)
            && lines.next()) {
          String line = lines.text();
          if (lines.count() == 1) {
            ForeignFormats.checkIsText(line.substring(0, Math.min(line.length(), 4096)));
          }
          head.write(lines.bytes(), lines.from(), lines.to() - lines.from());
          head.write('\n');
          rows += line.isBlank() || comment.matcher(line.strip()).matches() ? 0 : 1;
        }
      } catch (BadRowException e) {
        throw source.refuse(e.message());
      }
    }
    return new FileHead(file, rows > 0 ? head.toByteArray() : new byte[0]);
  }

  public LineReader lines() {
    LineReader lines = new LineReader(() -> {});
    lines.start(new ByteArrayInputStream(bytes), 0);
    return lines;
  }

  public String text() {
    return new String(bytes, UTF_8);
  }
}
