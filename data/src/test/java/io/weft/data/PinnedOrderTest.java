package io.weft.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.weft.api.Target;
import io.weft.data.cache.Dataset;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/**
 * Which lane has which rows, and in what order. Checkpoints hold positions in the order for
 * training, so these hashes, which come from the reader of 0.1.0, must never change for its jobs.
 */
public class PinnedOrderTest {
  @Rule public final Inputs inputs = new Inputs();

  @Before
  public void writeFiles() throws IOException {
    int first = 0;
    for (int rows : new int[] {700, 3, 2500, 40, 1, 900}) {
      String table =
          IntStream.range(first, first + rows)
              .mapToObj(i -> i + "," + i % 7 + "\n")
              .collect(Collectors.joining("", "y,x\n", ""));
      inputs.write("plain/" + first + ".svm", Inputs.numbered(first, first + rows));
      writeDeflated("compressed/" + first + ".svm", Inputs.numbered(first, first + rows));
      if (rows % 200 == 100) {
        writeDeflated("mixed/" + first + ".csv", table);
      } else {
        inputs.write("mixed/" + first + ".csv", table);
      }
      first += rows;
    }
    for (String codec : List.of("snappy", "gzip", "zstd", "lz4")) {
      String name = "rows." + codec + ".parquet";
      inputs.writeBytes("parquet/" + name, inputs.fixture(name));
    }
  }

  @Test
  public void trainingRowsKeepTheirLanesBlocksAndOrder() throws IOException {
    List<String> hashes = new ArrayList<>();
    for (String folder : List.of("plain", "compressed", "mixed", "parquet")) {
      List<Object> seen = new ArrayList<>();
      for (int lanes : new int[] {1, 3, 16}) {
        Dataset dataset = inputs.dataset(plan(folder, lanes), Long.MAX_VALUE, 400);
        for (int lane = 0; lane < lanes; lane++) {
          seen.add(Arrays.toString(dataset.survey(lane).blockRows()));
          seen.add(inputs.epoch(dataset, lane, 42, 3));
        }
      }
      hashes.add(hash(seen));
    }
    assertThat(hashes)
        .containsExactly("f27fc38163f6", "b2fd5c4d275b", "ab856837945a", "84c1e8d5583b");
  }

  @Test
  public void blocksKeepTheirSize() throws IOException {
    inputs.write("a.svm", "1 1:1\n".repeat(800_000));
    inputs.write("a.csv.gz", "y,x\n" + "1,2\n".repeat(600_000));
    assertThat(inputs.dataset(inputs.plan(1, "a.svm")).survey(0).blockRows())
        .containsExactly(400_000, 400_000);
    assertThat(inputs.dataset(plan("a.csv.gz", 1)).survey(0).blockRows())
        .containsExactly(524_288, 75_712);
  }

  @Test
  public void rowsToPredictKeepTheirLanesAndOrder() throws IOException {
    List<String> hashes = new ArrayList<>();
    for (String folder : List.of("plain", "compressed", "mixed", "parquet")) {
      List<Object> seen = new ArrayList<>();
      for (int lanes : new int[] {1, 3, 16}) {
        InputPlan plan = plan(folder, lanes);
        for (int lane = 0; lane < lanes; lane++) {
          seen.add(lane);
          Scan.lane(
              plan,
              inputs.conf,
              lane,
              0,
              () -> {},
              (rows, ids, bad) -> seen.add(Inputs.text(rows, plan.schema())));
        }
      }
      hashes.add(hash(seen));
    }
    assertThat(hashes)
        .containsExactly("36f083f275ad", "f0bae69d4dfa", "dfc7da761dcd", "08b9a5271540");
  }

  private InputPlan plan(String path, int lanes) throws IOException {
    boolean isLibSvm = path.equals("plain") || path.equals("compressed");
    return inputs.plan(
        Target.REGRESSION, lanes, path, isLibSvm ? "first-release" : "first-release label=y");
  }

  /** The files' sizes decide the lanes, and only stored blocks have one size with every zlib. */
  private void writeDeflated(String name, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater stored = new Deflater(Deflater.NO_COMPRESSION);
    try (DeflaterOutputStream out = new DeflaterOutputStream(bytes, stored, 1 << 16)) {
      out.write(text.getBytes(UTF_8));
    } finally {
      stored.end();
    }
    inputs.writeBytes(name + ".deflate", bytes.toByteArray());
  }

  private static String hash(List<Object> seen) {
    return Hashing.sha256().hashString(seen.toString(), UTF_8).toString().substring(0, 12);
  }
}
