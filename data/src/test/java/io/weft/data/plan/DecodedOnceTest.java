package io.weft.data.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.TypedFiles;
import io.weft.data.cache.Dataset;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** How much is read of files that cannot be split, when each lane has a worker of its own. */
public class DecodedOnceTest {
  private static final List<String> COLUMNS = List.of("y", "x");

  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void withAsManyCompressedFilesAsLanesEachIsOpenedByOneWorker() throws IOException {
    for (int files : new int[] {8, 9, 21}) {
      for (int file = 0; file < files; file++) {
        inputs.write(files + "/" + file + ".gz", Inputs.numbered(100 * file, 100 * file + 100));
      }
      assertThat(readByWorkers(inputs.plan(8, "" + files)))
          .isEqualTo(Inputs.numbered(0, 100 * files).lines().sorted().toList());
      assertThat(inputs.conf.opens).isEqualTo(files);
    }
  }

  @Test
  public void withAsManyRowGroupsAsLanesEachIsReadByOneWorker() throws IOException {
    for (String suffix : List.of(".parquet", ".orc")) {
      List<long[]> rows = TypedFiles.numbered(0, 80_000);
      TypedFiles.write(
          inputs, suffix.substring(1) + "/0" + suffix, COLUMNS, rows.subList(0, 50_000), 10_000);
      TypedFiles.write(
          inputs,
          suffix.substring(1) + "/1" + suffix,
          COLUMNS,
          rows.subList(50_000, 80_000),
          10_000);
      InputPlan plan = inputs.plan(Target.REGRESSION, 8, suffix.substring(1), "label=y");
      assertThat(readByWorkers(plan)).isEqualTo(TypedFiles.text(rows).stream().sorted().toList());
      assertThat(inputs.conf.opens).isEqualTo(8);
      // Each worker also reads a file's footer, for which ORC's library takes 16 KiB.
      assertThat(inputs.conf.bytesRead)
          .as(suffix)
          .isLessThanOrEqualTo(plan.bytes() + 8 * (16 << 10));
    }
  }

  @Test
  public void withManyFilesOfSeveralGroupsEachIsOpenedByOneWorker() throws IOException {
    List<long[]> rows = TypedFiles.numbered(0, 240);
    for (int file = 0; file < 8; file++) {
      TypedFiles.write(
          inputs, "in/" + file + ".parquet", COLUMNS, rows.subList(30 * file, 30 * file + 30), 10);
    }
    assertThat(readByWorkers(inputs.plan(Target.REGRESSION, 2, "in", "label=y")))
        .isEqualTo(TypedFiles.text(rows).stream().sorted().toList());
    assertThat(inputs.conf.opens).isEqualTo(8);
  }

  @Test
  public void withFewerFilesThanLanesEveryLaneStillHasRows() throws IOException {
    for (int file = 0; file < 3; file++) {
      inputs.write("in/" + file + ".gz", Inputs.numbered(100 * file, 100 * file + 100));
    }
    assertThat(readByWorkers(inputs.plan(8, "in")))
        .isEqualTo(Inputs.numbered(0, 300).lines().sorted().toList());
  }

  @Test
  public void aParquetColumnOfManyPagesIsFetchedInOneRead() throws IOException {
    TypedFiles.write(inputs, "a.parquet", COLUMNS, TypedFiles.numbered(0, 60_000), 30_000);
    assertThat(readByWorkers(inputs.plan(Target.REGRESSION, 1, "a.parquet", "label=y")))
        .hasSize(60_000);
    // Two reads find the footer, and there are two groups of two columns.
    assertThat(inputs.conf.reads).isEqualTo(2 + 2 * 2);
  }

  /** All rows, sorted. The counters of the file system start again, and no lane may be empty. */
  private List<String> readByWorkers(InputPlan plan) throws IOException {
    inputs.conf.opens = 0;
    inputs.conf.reads = 0;
    inputs.conf.bytesRead = 0;
    List<String> rows = new ArrayList<>();
    for (int lane = 0; lane < plan.lanes(); lane++) {
      Dataset worker = inputs.dataset(plan);
      worker.hold(new int[] {lane});
      List<String> own = inputs.epoch(worker, lane, 1, 0);
      assertThat(own).isNotEmpty();
      rows.addAll(own);
    }
    return rows.stream().sorted().toList();
  }
}
