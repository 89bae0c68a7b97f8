package io.weft.core.settings;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * The list of input formats. A constant's name in lower case is its value for {@code --format}. Its
 * arguments are the class that reads it, which implements {@code FormatReader} in the data module,
 * and the suffixes by which its files are recognized. The class is named as text because this
 * module cannot depend on that one.
 */
public enum InputFormat {
  LIBSVM("io.weft.data.libsvm.LibSvmFormat"),
  CSV("io.weft.data.csv.CsvFormat", ".csv", ".tsv"),
  PARQUET("io.weft.data.parquet.ParquetFormat", ".parquet"),
  ORC("io.weft.data.orc.OrcFormat", ".orc"),
  /** For a user's own program: whole files, whatever they hold. It has no reader. */
  FILES("");

  private final String readerClass;
  private final ImmutableList<String> suffixes;

  InputFormat(String readerClass, String... suffixes) {
    this.readerClass = readerClass;
    this.suffixes = ImmutableList.copyOf(suffixes);
  }

  /** The format of a file's name, which is in lower case and has no codec's suffix. */
  public static InputFormat ofFileName(String name) {
    return Arrays.stream(values())
        .filter(format -> format.suffixes.stream().anyMatch(name::endsWith))
        .findFirst()
        .orElse(LIBSVM);
  }

  /** Every value of {@code --format}, for its help. */
  static String choices() {
    return Arrays.stream(values()).map(InputFormat::toString).collect(Collectors.joining("|"));
  }

  /** Every suffix, for the help of {@code --format}. */
  static String allSuffixes() {
    return Arrays.stream(values())
        .flatMap(format -> format.suffixes.stream())
        .collect(Collectors.joining(", "));
  }

  public String readerClass() {
    return readerClass;
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
