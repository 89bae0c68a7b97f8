package io.weft.core.features;

import java.util.List;
import java.util.Map;

/**
 * What a built-in model makes of each field, beyond the scales of its {@link Encoding}. It is saved
 * with the model, so the components' names are part of that format.
 *
 * @param fields one for each of a table's {@linkplain Column#firstFields fields}
 * @param crosses the places of the columns of each cross
 * @param bucketValue the value of the feature that is a number's bucket. A lower value makes a
 *     feature's weight move less
 * @param sparse the scales of LibSVM's values, or of a table's sparse entries
 * @param bias where each score's bias starts
 * @param slopes where the weight of each field's value starts; empty if all start at 0
 */
public record Recipe(
    List<Field> fields,
    List<List<Integer>> crosses,
    float bucketValue,
    SparseScales sparse,
    List<Double> bias,
    List<Double> slopes) {
  /** A kind of feature. */
  public enum Kind {
    /** The number, clipped and standardised. */
    VALUE,
    /** The number's bucket, or that it is missing. */
    BUCKET,
    /** A category, a list's items or a whole number, each under a key of its own. */
    CATEGORY,
    /** A time's hour of the day. */
    HOUR,
    /** A time's day of the week. */
    WEEKDAY,
    /** The numbers of a map, or of a vector beyond its fields. */
    ENTRIES
  }

  /**
   * One field's features.
   *
   * @param clip the lowest and the highest value; empty if the value is not clipped
   * @param edges rising. A number's bucket is how many of these are below it
   * @param categoryValue the value of a {@link Kind#CATEGORY} feature. For a number that also has a
   *     value, it is a share of a bucket's
   */
  public record Field(
      List<Kind> features, List<Double> clip, List<Double> edges, float categoryValue) {}

  /**
   * A sparse entry's value, less any centre, is divided by a power of two.
   *
   * @param exponents by the entry's key
   * @param otherwise the exponent of any other key
   * @param centres by LibSVM index. Such a feature is in every row, as 0 less its centre if the
   *     file leaves it out
   */
  public record SparseScales(
      Map<Long, Integer> exponents, int otherwise, Map<Long, Float> centres) {
    public static final SparseScales NONE = new SparseScales(Map.of(), 0, Map.of());
  }
}
