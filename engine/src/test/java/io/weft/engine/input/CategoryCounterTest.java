package io.weft.engine.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.data.schema.Categories;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.List;
import org.junit.Test;

/** Which of a column's many categories a lane reports. */
public class CategoryCounterTest {
  @Test
  public void aCommonCategoryIsKeptHoweverLateItComesAndThoseSeenOnceAreNot() throws IOException {
    Schema schema =
        new Schema(
            List.of(new Column("ad", ColumnType.NUMBER)),
            "y",
            List.of(),
            null,
            null,
            0,
            KeyScheme.NAME,
            null,
            false);
    CategoryCounter counter = new CategoryCounter(new Fields(schema), false);
    for (long row = 0; row < 100_000; row++) {
      counter.add(0, row > 60_000 && row % 100 == 0 ? -7 : row);
    }

    assertThat(counter.commonest(keys -> new Categories(schema, keys)).get(0))
        .containsOnlyKeys("-7")
        .hasEntrySatisfying("-7", count -> assertThat(count).isBetween(390L, 399L));
  }
}
