package io.weft.engine.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.data.schema.ColumnParser;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;

/** One table's rows, as each kind of model sees them. */
public class EncoderTest {
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              new Column("age", ColumnType.NUMBER),
              new Column("city", ColumnType.CATEGORY),
              new Column("size", ColumnType.NUMBER)),
          "y",
          List.of(),
          null,
          null,
          0,
          KeyScheme.PLACE,
          null,
          false);
  private static final Encoding ENCODING =
      new Encoding(
          List.of(),
          Encoding.Scale.NONE,
          3,
          3,
          List.of(new Encoding.Scale(40, 10), Encoding.Scale.NONE, new Encoding.Scale(7, 2)),
          List.of(List.of(), List.of("Lyon", "Oslo"), List.of()),
          null);

  @Test
  public void aGradientModelSeesStandardisedNumbersAndHashedCategories() {
    assertThat(
            encode(
                Encoder.Style.STANDARDISED, SCHEMA, Map.of("age", 25, "city", "Oslo", "size", "?")))
        .isEqualTo(Map.of(0L, -1.5f, KeyScheme.PLACE.ofCategory(1, "Oslo"), 1f));
  }

  @Test
  public void treesSeeRawNumbersAndNumberedCategoriesAndMissingStaysMissing() {
    assertThat(encode(Encoder.Style.NUMBERED, SCHEMA, Map.of("age", 0, "city", "Oslo", "size", "")))
        .isEqualTo(Map.of(0L, 0f, 1L, 1f));
    assertThat(encode(Encoder.Style.NUMBERED, SCHEMA, Map.of("age", "", "city", "Lima", "size", 3)))
        .isEqualTo(Map.of(2L, 3f));
  }

  @Test
  public void aPassSeesRawNumbersAndTheMeanForAMissingOne() {
    Schema numbers =
        new Schema(
            Stream.of("a", "b", "c").map(name -> new Column(name, ColumnType.NUMBER)).toList(),
            null,
            List.of(),
            null,
            null,
            0,
            KeyScheme.PLACE,
            null,
            false);
    assertThat(encode(Encoder.Style.IMPUTED, numbers, Map.of("a", "", "b", 5, "c", "")))
        .isEqualTo(Map.of(0L, 40f, 1L, 5f, 2L, 7f));
  }

  private static Map<Long, Float> encode(Encoder.Style style, Schema schema, Map<String, ?> cells) {
    Rows raw = new Rows();
    Rows encoded = new Rows();
    new ColumnParser(schema, null).addRow(cells, raw);
    Encoder.forTraining(style, schema, ENCODING).encode(raw, encoded);
    return IntStream.range(0, encoded.entries())
        .boxed()
        .collect(Collectors.toMap(encoded::key, encoded::value));
  }
}
