package io.weft.data.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.weft.api.Target;
import io.weft.data.Inputs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Compressed files, whole and damaged. */
public class CompressedFilesTest {
  @Rule public final Inputs inputs = new Inputs();

  private static final List<String> NAMES =
      List.of("a.gz", "a.bz2", "a.deflate", "a.snappy", "a.zst", "a.lz4", "a.lzo", "a.lzo_deflate");

  @Test
  public void compressedFilesJoinedEndToEndGiveTheRowsOfBoth() throws IOException {
    for (String name : NAMES) {
      ByteArrayOutputStream joined = new ByteArrayOutputStream();
      joined.write(inputs.encode(name, Inputs.numbered(0, 50)));
      joined.write(inputs.encode(name, Inputs.numbered(50, 100)));
      inputs.writeBytes(name, joined.toByteArray());
      assertThat(inputs.rows(3, name))
          .as(name)
          .containsExactlyInAnyOrderElementsOf(Inputs.numbered(0, 100).lines().toList());
    }
  }

  @Test
  public void everyCodecReadsAFileOfManyBlocks() throws IOException {
    String text = Inputs.numbered(0, 40_000) + "1.0 1:1.0\n".repeat(40_000);
    for (String name : NAMES) {
      inputs.write(name, text);
      assertThat(inputs.scan(inputs.plan(1, name), 0)).as(name).isEqualTo(text.lines().toList());
    }
  }

  @Test
  public void aBlockThatEndsBetweenItsChunksIsRefused() throws IOException {
    byte[] whole = inputs.encode("a.snappy", "1 1:1\n".repeat(100_000));
    int firstChunk = ByteBuffer.wrap(whole).getInt(Integer.BYTES);
    inputs.writeBytes("a.snappy", Arrays.copyOf(whole, 2 * Integer.BYTES + firstChunk));
    assertCorrupt("a.snappy");
  }

  @Test
  public void zstandardOfTheReferenceLibraryIsReadAndSkippableFramesArePassedOver()
      throws IOException {
    byte[] frame = inputs.fixture("rows.csv.zst");
    byte[] skippable = {0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7};
    inputs.writeBytes("a.csv.zst", Bytes.concat(skippable, frame, skippable));
    for (String name : List.of("rows.csv.zst", "a.csv.zst")) {
      assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 2, name, "label=y"), 0))
          .isEqualTo(
              IntStream.range(0, 300).mapToObj(i -> (float) (i % 2) + " 0:" + (float) i).toList());
    }
  }

  @Test
  public void aCompressedFileCutAnywhereIsRefusedByName() throws IOException {
    for (String name : NAMES) {
      byte[] whole = inputs.encode(name, Inputs.numbered(0, 30));
      for (int length = 1; length < whole.length; length++) {
        inputs.writeBytes(name, Arrays.copyOf(whole, length));
        assertThatThrownBy(
                () -> inputs.rows(1, name), "%s cut to %d of %d", name, length, whole.length)
            .as("%s cut to %d", name, length)
            .isInstanceOf(BadInputException.class)
            .hasMessageContaining(name);
      }
    }
  }

  @Test
  public void joinedCompressedFilesCutInTheSecondAreRefused() throws IOException {
    for (String name : NAMES) {
      byte[] member = inputs.encode(name, "1 1:1\n");
      for (int length = 1; length < member.length; length++) {
        inputs.writeBytes(name, Bytes.concat(member, Arrays.copyOf(member, length)));
        assertThatThrownBy(() -> inputs.rows(1, name), "%s cut to %d", name, length)
            .isInstanceOf(BadInputException.class);
      }
    }
  }

  @Test
  public void aDamagedCompressedFileIsBlamedRatherThanTheLineThatItGarbles() throws IOException {
    for (String name : List.of("a.gz", "a.bz2", "a.deflate", "a.zst", "a.lzo")) {
      byte[] bytes = inputs.encode(name, Inputs.numbered(0, 30_000));
      bytes[bytes.length / 3] ^= 0x55;
      inputs.writeBytes(name, bytes);
      assertCorrupt(name);
    }
  }

  @Test
  public void plainTextUnderACompressedFilesNameIsRefused() throws IOException {
    for (String name : NAMES) {
      inputs.writeBytes(name, Inputs.numbered(0, 100).getBytes(UTF_8));
      assertCorrupt(name);
    }
  }

  @Test
  public void anEmptyCompressedFileBesideOthersIsOrdinary() throws IOException {
    for (String name : NAMES) {
      inputs.write("in/" + name, "");
    }
    inputs.write("in/z", "1 1:1\n");
    assertThat(inputs.rows(2, "in")).containsExactly("1.0 1:1.0");
  }

  private void assertCorrupt(String name) {
    assertThatThrownBy(() -> inputs.rows(1, name))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(name + " is cut short, corrupt");
  }
}
