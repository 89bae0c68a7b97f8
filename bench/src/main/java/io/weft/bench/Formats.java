package io.weft.bench;

import io.weft.engine.model.ModelCard;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One pass over the same rows as LibSVM and as tables, with the default features. */
final class Formats {
  private static final int ROWS = 2_000_000;

  private Formats() {}

  static void run(Workbench bench) throws IOException {
    ClickGenerator generator = new ClickGenerator();
    Path libSvm = bench.write(generator, ClickGenerator.Form.LIBSVM, ROWS, "rows");
    for (ClickGenerator.Form form :
        List.of(ClickGenerator.Form.CSV_OF_WORDS, ClickGenerator.Form.CSV_OF_NUMBERS)) {
      Path csv = bench.write(generator, form, ROWS, "rows");
      bench.peer("peers", "convert.py", csv);
      for (int round = 0; round < Workbench.ROUNDS; round++) {
        double baseline = entriesPerSecond(bench, Workbench.onePass(libSvm));
        for (String format : List.of("csv", "parquet", "orc")) {
          Submission job =
              Workbench.onePass(csv.resolveSibling("rows." + format)).with("--label label");
          bench
              .results()
              .compare(
                  form + " as " + format + ", million entries a second",
                  entriesPerSecond(bench, job) / 1e6,
                  "LibSVM",
                  baseline / 1e6);
        }
      }
    }
  }

  /** An entry is a feature that the model sees in a row. A number gives several. */
  private static double entriesPerSecond(Workbench bench, Submission submission)
      throws IOException {
    TimedJob timed = bench.time(submission);
    String card =
        new Job(bench.cluster(), timed.summary().application(), submission.output())
            .text("model/" + ModelCard.FILE);
    return timed.rowsPerSecond()
        * ModelCard.parse(card, Path.of(ModelCard.FILE)).encoding().entriesPerRow();
  }
}
