package io.weft.core.training;

import io.weft.core.FatalException;
import io.weft.core.HumanReadable;
import java.util.Collection;
import java.util.List;

/**
 * What turns rows as they are read into rows as a model sees them. It is saved with the model, so
 * the components' names are part of that format.
 *
 * @param classes a label is its place in this list
 * @param label what a regression's label is standardised by
 * @param features one more than the highest LibSVM index, or a table's number of features
 * @param columns the scale of each of a table's features; empty for LibSVM
 * @param categories for each of a table's features, its categories; a tree model sees a category as
 *     its index in that list
 */
public record Encoding(
    List<String> classes,
    Scale label,
    long features,
    double entriesPerRow,
    List<Scale> columns,
    List<List<String>> categories) {
  /** The most categories that a job numbers, in all columns together. */
  private static final int MAX_CATEGORIES = 100_000;

  /** A number is standardised by taking the mean away and dividing by the deviation. */
  public record Scale(double mean, double deviation) {
    public static final Scale NONE = new Scale(0, 1);

    public float apply(float value) {
      return (float) ((value - mean) / deviation);
    }

    public double undo(double value) {
      return value * deviation + mean;
    }
  }

  /** Throws {@link FatalException} if the columns together have too many categories. */
  public static void checkCategories(List<? extends Collection<String>> categories) {
    if (categories.stream().mapToLong(Collection::size).sum() > MAX_CATEGORIES) {
      throw new FatalException(
          "The columns have over %s categories in all, which is too many to number. Leave out ids and the like with --ignore."
              .formatted(HumanReadable.number(MAX_CATEGORIES)));
    }
  }
}
