package io.weft.data.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.file.BadInputException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** Files of other tools are refused as what they are. */
public class ForeignFormatsTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void aFileIsNamedByItsFirstBytesWhateverItIsReadAs() throws IOException {
    Map<String, String> starts =
        Map.of(
            "Avro",
            "Obj\001\004\026avro",
            "SequenceFile",
            "SEQ\006!org",
            "Arrow",
            "ARROW1\0\0",
            "ZIP",
            "PK\003\004\024\0",
            "NumPy",
            "\223NUMPY\001\0",
            "HDF5",
            "\211HDF\r\n\032\n",
            "SQLite",
            "SQLite format 3\0",
            "JSON",
            "{\"y\": 1, \"x\": 2}\n",
            "ARFF",
            "@RELATION iris\n");
    for (Map.Entry<String, String> start : starts.entrySet()) {
      assertNamed(start.getValue().getBytes(ISO_8859_1), start.getKey());
    }
  }

  @Test
  public void aCompressedFileWithoutItsSuffixIsNamed() throws IOException {
    assertNamed(inputs.encode("a.gz", "1 1:1\n"), "gzip");
    assertNamed(inputs.encode("a.bz2", "1 1:1\n"), "bzip2");
    assertNamed(inputs.encode("a.zst", "1 1:1\n"), "Zstandard");
  }

  @Test
  public void textThatResemblesLibSvmIsNamed() throws IOException {
    Map<String, String> names =
        Map.of(
            "-1 |u age:18 city=x |a ad0\n",
            "Vowpal Wabbit",
            "1 0.5 'tag| a:1 b\n",
            "Vowpal Wabbit",
            "1 0:3:1 1:7:0.5\n",
            "libffm",
            "%%MatrixMarket matrix coordinate real general\n",
            "Matrix Market");
    for (Map.Entry<String, String> text : names.entrySet()) {
      inputs.write("a.vw", text.getKey());
      assertRefused("a.vw", "", text.getValue());
      assertRefused("a.vw", "label=y", text.getValue());
    }
  }

  @Test
  public void aTableThatStartsLikeAnotherFormatIsRead() throws IOException {
    for (String first : List.of("ORCID", "PAR1", "SEQ", "Obj", "FEA1", "ARROW1")) {
      for (String delimiter : List.of(",", "\t", "\001")) {
        inputs.write("a.csv", (first + ",y\n1,2\n").replace(",", delimiter));
        assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y"), 0))
            .containsExactly("2.0 0:1.0");
      }
    }
  }

  @Test
  public void aTypedFileThatIsReadAsTextIsNamed() throws IOException {
    for (String name :
        List.of("nested.zlib.orc", "nested.snappy.orc", "nested.zstd.orc", "nested.parquet")) {
      inputs.writeBytes("a.csv", inputs.fixture(name));
      assertRefused(
          "a.csv", "label=y", name.endsWith(".orc") ? "--format orc" : "--format parquet");
    }
  }

  private void assertNamed(byte[] bytes, String format) throws IOException {
    inputs.writeBytes("a", bytes);
    assertRefused("a", "", format);
    assertRefused("a", "label=y", format);
    assertRefused("a", "label=y format=CSV", format);
  }

  private void assertRefused(String name, String options, String words) {
    assertThatThrownBy(() -> inputs.plan(Target.REGRESSION, 1, name, options), words)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(words);
  }
}
