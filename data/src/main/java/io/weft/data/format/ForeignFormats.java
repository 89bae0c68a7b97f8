package io.weft.data.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.core.settings.InputFormat;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.schema.BadRowException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognizes the formats of other tools, so that a refusal can say what a file is. */
public final class ForeignFormats {
  private static final String EXPORT = "Export it as Parquet, ORC, CSV or LibSVM";
  private static final String ADD_SUFFIX = "Give it its suffix, such as .gz, .bz2 or .zst";

  /** {@code start} matches the start of a file's first line, decoded as UTF-8. */
  private record Signature(Pattern start, String name, String advice) {
    Signature(String start, String name, String advice) {
      this(Pattern.compile(start, Pattern.DOTALL), name, advice);
    }
  }

  private static final List<Signature> SIGNATURES =
      List.of(
          new Signature("PAR1.*[\0\025]", "Parquet, not text", "Give --format parquet"),
          new Signature("ORC(.*[\0\002-\010]|$)", "ORC, not text", "Give --format orc"),
          new Signature("Obj\001([\001-\037]|$)", "Avro", EXPORT),
          new Signature(
              "SEQ[\002-\006]|RCF\001[\0\001]", "Hadoop's SequenceFile or Hive's RCFile", EXPORT),
          new Signature("(ARROW1|FEA1).*\0", "Arrow or Feather", EXPORT),
          new Signature(
              "PK\003\004",
              "a ZIP archive, such as an Excel workbook",
              "Unpack it, or save the sheet as CSV"),
          new Signature("\ufffdNUMPY", "a NumPy array", EXPORT),
          new Signature("\ufffdHDF", "HDF5", EXPORT),
          new Signature("SQLite format 3", "an SQLite database", EXPORT),
          new Signature("\037\ufffd", "gzip, not UTF-8 text", ADD_SUFFIX),
          new Signature("\\(\ufffd/\ufffd", "Zstandard, not UTF-8 text", ADD_SUFFIX),
          new Signature("BZh\\d1AY&SY", "bzip2, not UTF-8 text", ADD_SUFFIX),
          new Signature("\\[?\\s*\\{\\s*\"[^\"]*\"\\s*:", "JSON", EXPORT),
          new Signature("(?i)@relation\\s", "Weka's ARFF", EXPORT),
          new Signature(
              ".*\0",
              "not UTF-8 text",
              "Save it as such, give a compressed file its suffix, such as .gz, or check"
                  + " --format"));

  /** These could also be lines of a table, so they are tried only on files read as LibSVM. */
  private static final List<Signature> NOT_LIBSVM =
      List.of(
          new Signature(
              "([-+]?[\\d.]+ +){1,3}('?\\S*)\\|(\\S*) +\\S", "Vowpal Wabbit's format", EXPORT),
          new Signature(
              "\\S+( +\\d+:\\d+:[-+\\d.eE]+){2}",
              "libffm's format", "Write index:value without the field"),
          new Signature("%%MatrixMarket", "Matrix Market's format", EXPORT));

  private ForeignFormats() {}

  /** Refuses a file whose first line shows that it is not the text of a table or of LibSVM. */
  static void checkIsText(String firstLine) throws BadRowException {
    check(SIGNATURES, firstLine);
  }

  /** Refuses a line of a format that only resembles LibSVM. */
  public static void checkIsLibSvm(String line) throws BadRowException {
    check(NOT_LIBSVM, line);
  }

  /** The format that declares its types and that the file starts as, if any. */
  static Optional<InputFormat> typedFormatOf(InputFile file, FileOpener opener) throws IOException {
    try (InputStream in = opener.openText(file)) {
      String start = new String(in.readNBytes(64), ISO_8859_1);
      boolean isBinary = start.chars().anyMatch(c -> c == 0 || (c > 3 && c < '\t') || c == 0x15);
      return !isBinary
          ? Optional.empty()
          : start.startsWith("PAR1")
              ? Optional.of(InputFormat.PARQUET)
              : start.startsWith("ORC") ? Optional.of(InputFormat.ORC) : Optional.empty();
    }
  }

  private static void check(List<Signature> signatures, String line) throws BadRowException {
    for (Signature signature : signatures) {
      if (signature.start().matcher(line).lookingAt()) {
        throw BadRowException.fatal("this is " + signature.name(), signature.advice());
      }
    }
  }
}
