package io.weft.data.format;

import io.weft.api.Target;
import io.weft.core.settings.InputFormat;
import io.weft.data.schema.KeyScheme;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's options for reading input, as typed. A column is a name or, where no name matches, a
 * number from 1; {@code 2-5} is a range.
 *
 * @param format null to go by the files' names
 * @param delimiter null to infer it
 * @param ids the columns that prediction copies to its output
 */
public record ReadOptions(
    Target target,
    @Nullable InputFormat format,
    @Nullable String delimiter,
    boolean header,
    @Nullable String label,
    @Nullable String weight,
    List<String> categorical,
    List<String> ignore,
    List<String> ids,
    Typing typing) {
  /**
   * What decides the types of the columns, and the keys of their values.
   *
   * @param missing null for the usual texts
   * @param denseVectors whether every element of a vector must be a field, however many are 0
   * @param firstRelease see {@link Schema}
   */
  public record Typing(
      List<String> numeric,
      @Nullable List<String> missing,
      @Nullable String group,
      KeyScheme hashing,
      boolean denseVectors,
      boolean firstRelease) {
    public static Typing by(KeyScheme hashing) {
      return new Typing(List.of(), null, null, hashing, false, false);
    }
  }

  public ReadOptions {
    categorical = List.copyOf(categorical);
    ignore = List.copyOf(ignore);
    ids = List.copyOf(ids);
  }

  ReadOptions as(InputFormat known) {
    return new ReadOptions(
        target, known, delimiter, header, label, weight, categorical, ignore, ids, typing);
  }

  /** Every column that an option mentions. */
  public List<String> mentioned() {
    return Stream.of(
            Arrays.asList(label, weight, typing.group()),
            categorical,
            typing.numeric(),
            ignore,
            ids)
        .flatMap(List::stream)
        .filter(Objects::nonNull)
        .toList();
  }
}
