package io.weft.core.features;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What turns rows as they are read into rows as a model sees them. It is saved with the model, so
 * the components' names are part of that format.
 *
 * @param classes a label is its place in this list
 * @param label what a regression's label is standardised by
 * @param features one more than the highest LibSVM index; a table's number of {@linkplain
 *     Column#firstFields fields}; or for trees the width of their matrix
 * @param columns the scale of each of a table's fields; empty for LibSVM
 * @param categories for a tree model, each field's commonest categories, which it sees by their
 *     index in that list
 * @param recipe null for a model that has one feature for each field
 */
public record Encoding(
    List<String> classes,
    Scale label,
    long features,
    double entriesPerRow,
    List<Scale> columns,
    List<List<String>> categories,
    @Nullable Recipe recipe) {
  /** A number is standardised by taking the mean away and dividing by the deviation. */
  public record Scale(double mean, double deviation) {
    public static final Scale NONE = new Scale(0, 1);

    public float apply(double value) {
      return (float) ((value - mean) / deviation);
    }

    public double undo(double value) {
      return value * deviation + mean;
    }
  }

  /**
   * This encoding for a table that has gained columns at its end. The fields that it has stay as
   * they are.
   *
   * @param whole worked out afresh, for all the columns
   */
  public Encoding extendedBy(Encoding whole) {
    Recipe old = Objects.requireNonNull(recipe);
    Recipe fresh = Objects.requireNonNull(whole.recipe);
    // A scale does not say which column its key is of, so new ones could change an old column.
    boolean hasEntries =
        old.fields().stream().anyMatch(field -> field.features().contains(Recipe.Kind.ENTRIES));
    return new Encoding(
        classes,
        label,
        whole.features,
        whole.entriesPerRow,
        extended(columns, whole.columns),
        categories,
        new Recipe(
            extended(old.fields(), fresh.fields()),
            old.crosses(),
            old.bucketValue(),
            (hasEntries ? old : fresh).sparse(),
            old.bias(),
            old.slopes()));
  }

  private static <T> List<T> extended(List<T> old, List<T> whole) {
    return Stream.concat(old.stream(), whole.stream().skip(old.size())).toList();
  }
}
