package io.weft.api;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A named set of weights on the parameter servers. Immutable. */
public final class Table {
  /** The most columns in a sparse table. */
  public static final int MAX_SPARSE_WIDTH = 1 << 12;

  /** The most numbers in a dense table. */
  public static final int MAX_DENSE_WIDTH = 1 << 25;

  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_]{0,63}");

  /** What the servers do with the numbers that a trainer gives for a table. */
  public enum Update {
    /** They are a gradient for the job's optimizer, with the L1 and L2 penalties. */
    PENALIZED,
    /** They are a gradient for the job's optimizer, with no penalty: right for a bias. */
    UNPENALIZED,
    /** They are added to the table as they are: right for counts. */
    SUMMED
  }

  private final String name;
  private final boolean sparse;
  private final int width;
  private final int denseRows;
  private final float initialRange;
  private final Update update;
  private final List<String> columns;
  private final Optional<Optimizer> optimizer;
  private final double defaultPenalty;

  /**
   * How the servers apply one table's gradient.
   *
   * @param name sgd, adagrad, ftrl or adam
   */
  public record Optimizer(String name, double learningRate) {
    /** Throws {@link IllegalArgumentException} for another name, or a rate that is not above 0. */
    public Optimizer {
      if (!List.of("sgd", "adagrad", "ftrl", "adam").contains(name)
          || !(learningRate > 0)
          || !Float.isFinite((float) learningRate)) {
        throw new IllegalArgumentException(
            "A table's optimizer is %s at the rate %s. It must be sgd, adagrad, ftrl or adam, at a rate above 0."
                .formatted(name, learningRate));
      }
    }
  }

  private Table(String name, boolean sparse, int width, int denseRows) {
    this(name, sparse, width, denseRows, 0, Update.PENALIZED, List.of(), Optional.empty(), 1);
  }

  private Table(
      String name,
      boolean sparse,
      int width,
      int denseRows,
      float initialRange,
      Update update,
      List<String> columns,
      Optional<Optimizer> optimizer,
      double defaultPenalty) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "The table name \"%s\" must be a letter and up to 63 letters, digits or underscores."
              .formatted(name));
    }
    int limit = sparse ? MAX_SPARSE_WIDTH : MAX_DENSE_WIDTH;
    if (width < 1 || width > limit) {
      throw new IllegalArgumentException(
          "Table %s is %s wide; it must be from 1 to %s.".formatted(name, width, limit));
    }
    if (!Float.isFinite(initialRange) || initialRange < 0) {
      throw new IllegalArgumentException(
          "Table %s has the initial range %s; it must be 0 or more.".formatted(name, initialRange));
    }
    this.name = name;
    this.sparse = sparse;
    this.width = width;
    this.denseRows = denseRows;
    this.initialRange = initialRange;
    this.update = update;
    this.columns = columns;
    this.optimizer = optimizer;
    this.defaultPenalty = defaultPenalty;
  }

  /** A table with a row of {@code width} numbers for each feature. It starts at zero. */
  public static Table sparse(String name, int width) {
    return new Table(name, true, width, 0);
  }

  /** A table of {@code width} numbers, all of which every batch sees. It starts at zero. */
  public static Table dense(String name, int width) {
    return new Table(name, false, width, 0);
  }

  /** A dense table that holds a matrix row by row, and is saved in that shape. */
  public static Table dense(String name, int rows, int columns) {
    if (rows < 1 || columns < 1 || (long) rows * columns > MAX_DENSE_WIDTH) {
      throw new IllegalArgumentException(
          "Table %s is %s by %s; it must have from 1 to %s numbers."
              .formatted(name, rows, columns, MAX_DENSE_WIDTH));
    }
    return new Table(name, false, rows * columns, rows);
  }

  /**
   * This table, starting uniformly between {@code -range} and {@code range}. A number's first value
   * depends only on the job's seed, the table's name and its place in the table.
   */
  public Table withInitialRange(float range) {
    return new Table(
        name, sparse, width, denseRows, range, update, columns, optimizer, defaultPenalty);
  }

  /** This table, updated in another way than {@link Update#PENALIZED}. */
  public Table withUpdate(Update how) {
    return new Table(
        name, sparse, width, denseRows, initialRange, how, columns, optimizer, defaultPenalty);
  }

  /**
   * This sparse table, with rows only for the features of the named columns, or of all if there are
   * no names. Tables that name the same columns share their slots, which {@link Batch#of} gives.
   */
  public Table fedBy(List<String> names) {
    if (!sparse) {
      throw new IllegalArgumentException(
          "Table %s is dense, and only a sparse table is fed by columns.".formatted(name));
    }
    List<String> sorted = names.stream().distinct().sorted().toList();
    return new Table(
        name, sparse, width, denseRows, initialRange, update, sorted, optimizer, defaultPenalty);
  }

  /**
   * This table, under its own optimizer in place of {@code --optimizer} and {@code
   * --learning-rate}.
   */
  public Table withOptimizer(Optimizer own) {
    return new Table(
        name,
        sparse,
        width,
        denseRows,
        initialRange,
        update,
        columns,
        Optional.of(own),
        defaultPenalty);
  }

  /** This table, with so many times the default L2 penalty if the job has no {@code --l2}. */
  public Table withDefaultPenalty(double factor) {
    if (!(factor > 0) || !Double.isFinite(factor)) {
      throw new IllegalArgumentException(
          "Table %s has %s times the default penalty; it must be above 0.".formatted(name, factor));
    }
    return new Table(
        name, sparse, width, denseRows, initialRange, update, columns, optimizer, factor);
  }

  public String name() {
    return name;
  }

  public boolean isSparse() {
    return sparse;
  }

  /** The numbers in one row of a sparse table, or in the whole of a dense one. */
  public int width() {
    return width;
  }

  /** The sizes that multiply to {@link #width}: a matrix's rows and columns, or just the width. */
  public List<Integer> shape() {
    return denseRows == 0 ? List.of(width) : List.of(denseRows, width / denseRows);
  }

  public float initialRange() {
    return initialRange;
  }

  public Update update() {
    return update;
  }

  /** The names that {@link #fedBy} was given, sorted. Empty if every column feeds the table. */
  public List<String> columns() {
    return columns;
  }

  public Optional<Optimizer> optimizer() {
    return optimizer;
  }

  public double defaultPenalty() {
    return defaultPenalty;
  }

  @Override
  public String toString() {
    return "%s (%s, width %s)".formatted(name, sparse ? "sparse" : "dense", width);
  }
}
