package io.weft.bench;

import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * One pass of {@code fm} and {@code deepfm} in the default mode, in turns with PyTorch on rows that
 * it has in memory.
 */
final class Factorization {
  private Factorization() {}

  static void run(Workbench bench) throws IOException {
    for (int rows : new int[] {500_000, 2_000_000}) {
      Path indices =
          Files.move(
              bench.write(new ClickGenerator(), ClickGenerator.Form.CSV_OF_NUMBERS, rows, "rows"),
              bench.folder().resolve("indices.csv"),
              StandardCopyOption.REPLACE_EXISTING);
      Path csv = bench.write(new ClickGenerator(), ClickGenerator.Form.CSV_OF_WORDS, rows, "rows");
      for (int round = 0; round < Workbench.ROUNDS; round++) {
        for (String model : List.of("fm", "deepfm")) {
          TimedJob weft =
              bench.time(
                  Submission.of(csv.toUri(), "out")
                      .with("--label label --epochs 1")
                      .with("--model", model));
          double peer = bench.peer("pytorch", "fm_speed.py", indices, model, weft.batchSize())[0];
          String name = "%s, %s rows, rows a second".formatted(model, rows);
          bench.results().compare(name, weft.rowsPerSecond(), "PyTorch", peer);
          bench
              .results()
              .compare(name + " once read", rows / weft.secondsOf("training"), "PyTorch", peer);
        }
      }
    }
  }
}
