package io.weft.it.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Random;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Seeded LibSVM rows from a known logistic model. Each row also has a feature of its own with the
 * value 0, which changes no score and lets a trainer count the row.
 */
public final class Clicks {
  /** The own feature of the first row; the others follow. */
  public static final long FIRST_ROW_KEY = 1000;

  private static final int FIELDS = 8;
  private static final int VALUES = 12;

  private final Random random = new Random(7);
  private final double[] weights = random.doubles(FIELDS * VALUES, -1.5, 1.5).toArray();
  private long written;

  /** Writes the next rows, and returns the mean log loss of the model that made them. */
  public double write(FileSystem files, Path file, int rows) {
    return write(files, file, rows, true);
  }

  /** The same, with or without each row's own feature. */
  public double write(FileSystem files, Path file, int rows, boolean countable) {
    double loss = 0;
    try (Writer out = new BufferedWriter(new OutputStreamWriter(files.create(file), UTF_8))) {
      for (int row = 0; row < rows; row++) {
        StringBuilder features = new StringBuilder();
        double score = 0;
        for (int field = 0; field < FIELDS; field++) {
          int index = field * VALUES + random.nextInt(VALUES);
          score += weights[index];
          features.append(' ').append(index + 1).append(":1");
        }
        double chance = 1 / (1 + Math.exp(-score));
        boolean click = random.nextDouble() < chance;
        loss -= Math.log(click ? chance : 1 - chance);
        out.write(
            (click ? "1" : "0")
                + features
                + (countable ? " " + (FIRST_ROW_KEY + written++) + ":0\n" : "\n"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return loss / rows;
  }
}
