package io.weft.data.format;

import io.weft.api.Target;
import io.weft.core.settings.InputFormat;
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
    List<String> ids) {
  public ReadOptions {
    categorical = List.copyOf(categorical);
    ignore = List.copyOf(ignore);
    ids = List.copyOf(ids);
  }

  /** Every column that an option mentions. */
  public List<String> mentioned() {
    return Stream.of(Arrays.asList(label, weight), categorical, ignore, ids)
        .flatMap(List::stream)
        .filter(Objects::nonNull)
        .toList();
  }
}
