package io.weft.data.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.data.Inputs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** Tables that have a log of their own are not folders of files. */
public class TableFormatsTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void deltaAndHudiAreRefusedFromAboveAndFromInside() throws IOException {
    for (Map.Entry<String, String> log :
        Map.of("Delta", "_delta_log", "Hudi", ".hoodie").entrySet()) {
      String table = "lake" + log.getKey() + "/t";
      inputs.write(table + "/" + log.getValue() + "/0.json", "{}");
      inputs.write(table + "/day=1/hour=2/part-0", "1 1:1\n");
      for (String path :
          List.of("/..", "", "/*", "/day=1", "/day=*/hour=2", "/day=1/hour=2/part-0")) {
        assertRefused(table + path, log.getKey(), "write.parquet");
      }
    }
  }

  @Test
  public void icebergIsRefusedAlsoByItsFolderOfData() throws IOException {
    inputs.write("t/metadata/v1.metadata.json", "{}");
    inputs.write("t/data/day=1/part-0", "1 1:1\n");
    for (String path : List.of("t", "t/data", "t/data/day=1", "t/data/*/*")) {
      assertRefused(path, "Iceberg", "write.parquet");
    }
  }

  @Test
  public void hiveAcidIsRefusedByAnyOfItsFolders() throws IOException {
    for (String folder :
        List.of(
            "base_0000005", "delta_0000001_0000001_0000", "delete_delta_0000002_0000002_0000")) {
      String table = "t" + folder + "/day=1";
      inputs.write(table + "/" + folder + "/bucket_00000", "1 1:1\n");
      for (String path : List.of("/..", "", "/" + folder, "/*/bucket_00000")) {
        assertRefused(table + path, "Hive ACID", "INSERT OVERWRITE DIRECTORY");
      }
    }
  }

  @Test
  public void foldersWithSimilarNamesAndATablesNeighboursAreRead() throws IOException {
    for (String folder : List.of("data", "metadata", "delta_1_2", "base_2024")) {
      inputs.write("lake/plain/" + folder + "/a", "1 1:1\n");
    }
    inputs.write("lake/t/_delta_log/0.json", "{}");
    assertThat(inputs.rows(1, "lake/plain")).hasSize(4);
    assertThat(inputs.rows(1, "lake/plain/data")).hasSize(1);
  }

  private void assertRefused(String path, String kind, String export) {
    assertThatThrownBy(() -> inputs.plan(1, path), path)
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(kind + " table", export);
  }
}
