package io.weft.it;

import java.util.List;
import java.util.Random;

/** A made-up table whose three classes no straight line parts, with a category and gaps. */
public final class ThreeClassTable {
  public static final String HEADER = "id,height,soil,width,kind";

  private final Random random = new Random(3);
  private int written;

  /** The next rows, as CSV with a header. */
  public String next(int rows) {
    StringBuilder text = new StringBuilder(HEADER + "\n");
    for (int row = 0; row < rows; row++) {
      int height = 5000 + random.nextInt(2000);
      double width = random.nextInt(1000) / 1e4;
      String soil = List.of("clay", "\"sand, dry\"", "peat").get(random.nextInt(3));
      String kind =
          soil.equals("peat") ? "moss" : (height < 6000) == (width < 0.05) ? "fern" : "reed";
      boolean gap = soil.equals("peat") && random.nextInt(4) == 0;
      text.append(String.join(",", "p" + written++, gap ? "" : "" + height, soil, "" + width, kind))
          .append('\n');
    }
    return text.toString();
  }
}
