package io.weft.engine.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.weft.api.Batch;
import io.weft.api.ColumnType;
import io.weft.api.Table;
import io.weft.core.features.Column;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.ps.keys.KeyNumberer;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.Before;
import org.junit.Test;

/** The parts of a batch that a trainer can ask for. */
public class LaneBatchTest {
  /** Its numbers have the keys 0, 3 and 4. */
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              new Column("age", ColumnType.NUMBER),
              new Column("user", ColumnType.CATEGORY),
              new Column("tags", ColumnType.CATEGORY_LIST),
              new Column("place", ColumnType.VECTOR, 2, false, false, Column.Values.USUAL)),
          "clicked",
          List.of("bought"),
          null,
          "query",
          0,
          KeyScheme.PLACE,
          null,
          false);

  private static final Table USERS = Table.sparse("users", 4).fedBy(List.of("user"));
  private static final Table ALL = Table.sparse("all", 1);
  private static final Table TAGS = Table.sparse("tags", 2).fedBy(List.of("tags", "age"));
  private static final Table BIAS = Table.dense("bias", 1);
  private static final List<Table> TABLES = List.of(USERS, ALL, TAGS, BIAS);

  private final LaneBatch batch = new LaneBatch(new BatchLayout(TABLES, SCHEMA));

  @Before
  public void fill() {
    Rows rows = batch.content();
    rows.addEntry(0, 0, 30);
    rows.addEntry(1, 100, 1);
    rows.addEntry(2, 200, 1);
    rows.addEntry(2, 201, 1);
    rows.addEntry(3, 4, -2);
    rows.endRow(1, 2);
    rows.setGroup(77);
    rows.setMoreLabel(0, 1, 5);
    rows.addEntry(2, 201, 1);
    rows.addEntry(3, 3, 9);
    rows.endRow(0, 3);
    rows.setMoreLabel(0, 1, 6);
    batch.index();
  }

  @Test
  public void aTablesPartHasOnlyItsColumnsInSlotsOfItsOwn() {
    assertThat(entries(batch.of(USERS))).containsExactly("row 0, column 1, slot 0: 100=1.0");
    assertThat(entries(batch.of(TAGS)))
        .containsExactly(
            "row 0, column 0, slot 0: 0=30.0",
            "row 0, column 2, slot 1: 200=1.0",
            "row 0, column 2, slot 2: 201=1.0",
            "row 1, column 2, slot 2: 201=1.0");
    assertThat(batch.of(TAGS).slots()).isEqualTo(3);
    assertThat(batch.of(ALL)).isSameAs(batch);
    assertThat(batch.of(BIAS)).isSameAs(batch);
  }

  @Test
  public void aTableWhoseColumnsWereNotDeclaredIsRefused() {
    assertThatThrownBy(() -> batch.of(Table.sparse("other", 1).fedBy(List.of("age"))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("did not declare the table other");
  }

  @Test
  public void eachGroupOfTheParametersGetsItsPartsKeys() {
    Parameters weights = new Parameters(TABLES, Partitions.ALL);
    weights.useKeys(batch.keys());
    assertThat(IntStream.range(0, TABLES.size()).map(weights::length)).containsExactly(4, 6, 6, 1);

    Parameters joined = new Parameters(TABLES, Partitions.ALL);
    LaneBatch.join(List.of(batch, batch), new KeyNumberer(), joined.allKeys());
    assertThat(IntStream.range(0, TABLES.size()).map(joined::length)).containsExactly(4, 6, 6, 1);
    assertThat(IntStream.range(0, 3).map(slot -> batch.joinedSlots(joined.groupOf(2))[slot]))
        .containsExactly(0, 1, 2);
  }

  @Test
  public void everyPartHasTheRowsLabelsWeightsAndGroups() {
    for (Batch part : List.of(batch, batch.of(USERS), batch.of(TAGS))) {
      assertThat(part.rows()).isEqualTo(2);
      assertThat(
              new float[] {part.label(0, 0), part.label(0, 1), part.label(1, 0), part.label(1, 1)})
          .containsExactly(1, 5, 0, 6);
      assertThat(new float[] {part.weight(0), part.weight(1)}).containsExactly(2, 3);
      assertThat(new long[] {part.group(0), part.group(1)}).containsExactly(77, 0);
      assertThatThrownBy(() -> part.label(0, 2)).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  public void theNumbersAreAMatrixWithZeroForAMissingOne() {
    assertThat(batch.numbers()).startsWith(30, 0, -2, 0, 9, 0);
  }

  @Test
  public void aTablesPartHasAMatrixOfNumbersToo() {
    assertThat(batch.of(TAGS).numbers()).hasSizeGreaterThanOrEqualTo(6).startsWith(30);
  }

  @Test
  public void aTablesPartIsItsOwnPart() {
    assertThat(entries(batch.of(TAGS).of(TAGS))).isEqualTo(entries(batch.of(TAGS)));
  }

  @Test
  public void aBatchThatIsFilledAgainKeepsNothing() {
    assertThat(batch.numbers()).isNotEmpty();
    batch.content().clear();
    batch.content().addEntry(1, 101, 1);
    batch.content().addEntry(3, 3, 8);
    batch.content().endRow(0, 1);
    batch.index();

    assertThat(batch.numbers()).startsWith(0, 8, 0);
    assertThat(batch.group(0)).isZero();
    assertThat(entries(batch.of(USERS))).containsExactly("row 0, column 1, slot 0: 101=1.0");
    assertThat(batch.of(TAGS).slots()).isZero();
  }

  private static List<String> entries(Batch part) {
    List<String> entries = new ArrayList<>();
    for (int row = 0; row < part.rows(); row++) {
      for (int entry = part.start(row); entry < part.end(row); entry++) {
        int slot = part.slot(entry);
        entries.add(
            "row %s, column %s, slot %s: %s=%s"
                .formatted(row, part.column(entry), slot, part.key(slot), part.value(entry)));
      }
    }
    return entries;
  }
}
