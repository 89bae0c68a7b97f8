package io.weft.data.orc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.TypedFiles;
import io.weft.data.cache.Dataset;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.Rule;
import org.junit.Test;

/** ORC of several stripes, whole and damaged. */
public class OrcTest {
  private static final List<String> COLUMNS = List.of("y", "x");

  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void everyRowOfEveryStripeIsReadOnce() throws IOException {
    List<long[]> rows = TypedFiles.numbered(0, 7000);
    TypedFiles.write(inputs, "a.orc", COLUMNS, rows, 1500);
    for (int lanes : new int[] {1, 3, 16}) {
      InputPlan plan = plan(lanes);
      assertThat(plan.groupRows().values())
          .containsExactly(List.of(1500L, 1500L, 1500L, 1500L, 1000L));
      assertThat(inputs.scan(plan, 0)).isEqualTo(TypedFiles.text(rows));
      assertThat(inputs.rows(inputs.dataset(plan), lanes).stream().sorted().toList())
          .isEqualTo(TypedFiles.text(rows).stream().sorted().toList());
    }
  }

  @Test
  public void aBadRowIsNamedByItsPlaceInTheFile() throws IOException {
    List<long[]> rows =
        LongStream.range(0, 30).mapToObj(i -> new long[] {i, 1, i == 24 ? -1 : 1}).toList();
    TypedFiles.write(inputs, "a.orc", List.of("y", "x", "w"), rows, 10);
    assertThatThrownBy(
            () -> inputs.scan(inputs.plan(Target.REGRESSION, 2, "a.orc", "label=y weight=w"), 0))
        .hasMessageContaining("a.orc row 25: the weight \"-1\"");
  }

  @Test
  public void aFileWithoutRowsBesideOthersIsOrdinary() throws IOException {
    TypedFiles.write(inputs, "in/0.orc", COLUMNS, List.of(), 10);
    TypedFiles.write(inputs, "in/1.orc", COLUMNS, TypedFiles.numbered(0, 30), 10);
    InputPlan plan = inputs.plan(Target.REGRESSION, 2, "in", "label=y");
    assertThat(inputs.scan(plan, 0)).hasSize(30);
    assertThat(inputs.rows(inputs.dataset(plan), 2)).hasSize(30);
  }

  @Test
  public void aFileCutAnywhereIsRefusedByName() throws IOException {
    byte[] whole = inputs.fixture("nested.zlib.orc");
    for (int length = 1; length < whole.length; length += length < 20 ? 1 : 7) {
      inputs.writeBytes("a.orc", Arrays.copyOf(whole, length));
      assertCorrupt("cut to " + length);
    }
  }

  @Test
  public void aDamagedStripeOrAnotherFormatIsRefusedByName() throws IOException {
    TypedFiles.write(inputs, "a.orc", COLUMNS, TypedFiles.numbered(0, 3000), 1000);
    byte[] bytes = Files.readAllBytes(inputs.local("a.orc"));
    Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 0xff);
    inputs.writeBytes("a.orc", bytes);
    assertCorrupt("overwritten");
    inputs.writeBytes("a.orc", inputs.fixture("nested.parquet"));
    assertCorrupt("Parquet");
    inputs.write("a.orc", "y,x\n1,2\n");
    assertCorrupt("text");
  }

  @Test
  public void aFailingFileSystemIsAnOrdinaryFaultThatARetryCures() throws IOException {
    TypedFiles.write(inputs, "a.orc", COLUMNS, TypedFiles.numbered(0, 9000), 3000);
    for (int bytes : new int[] {0, 20_000}) {
      Dataset dataset = inputs.dataset(plan(1));
      inputs.conf.failAfterBytes = inputs.conf.bytesRead + bytes;
      assertThatThrownBy(() -> dataset.survey(0))
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("the disk is away");
      inputs.conf.failAfterBytes = Long.MAX_VALUE;
      assertThat(inputs.rows(dataset, 1)).hasSize(9000);
    }
  }

  private void assertCorrupt(String how) {
    assertThatThrownBy(() -> inputs.scan(plan(1), 99), how)
        .as(how)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("a.orc is cut short, corrupt");
  }

  private InputPlan plan(int lanes) throws IOException {
    return inputs.plan(Target.REGRESSION, lanes, "a.orc", "label=y");
  }
}
