package io.weft.container.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.orc.protobuf.ByteString;
import org.apache.orc.protobuf.UnknownFieldSet;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** An event file is stored in whole records, however its writer's flushes fall. */
public class EventFileTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void theSegmentsAddUpToTheFileAndEveryScalarIsReadOnce() throws IOException {
    Random random = new Random(1);
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int step = 0; step < 100; step++) {
      all.write(record(scalar(step)));
      // An image, or bytes that are no event.
      byte[] other = new byte[random.nextInt(100_000)];
      Arrays.fill(other, (byte) 0xff);
      all.write(record(other));
    }
    byte[] bytes = all.toByteArray();
    Path path = folder.newFile().toPath();
    EventFile file = new EventFile(path, 0);
    List<ScalarEvent> scalars = new ArrayList<>();
    Map<Integer, ByteArrayOutputStream> segments = new TreeMap<>();

    for (int from = 0; from < bytes.length; ) {
      int to =
          Math.min(bytes.length, from + 1 + random.nextInt(random.nextBoolean() ? 20 : 200_000));
      Files.write(path, Arrays.copyOfRange(bytes, from, to), StandardOpenOption.APPEND);
      from = to;
      file.read(scalars::add);
      file.store(
          (number, content) ->
              content.writeTo(
                  segments.compute(number, (same, old) -> new ByteArrayOutputStream())));
    }

    assertThat(scalars)
        .isEqualTo(
            IntStream.range(0, 100)
                .mapToObj(step -> new ScalarEvent(0, step, Map.of("loss", 0.1)))
                .toList());
    assertThat(segments).hasSizeBetween(3, 6);
    assertThat(
            Bytes.concat(
                segments.values().stream()
                    .map(ByteArrayOutputStream::toByteArray)
                    .toArray(byte[][]::new)))
        .isEqualTo(bytes);
  }

  @Test
  public void aFileOfAnotherKindIsNeitherReadNorStored() throws IOException {
    EventFile file =
        new EventFile(
            Files.writeString(folder.newFile().toPath(), "Notes on my tfevents files. ".repeat(9)),
            0);
    List<Object> seen = new ArrayList<>();
    file.read(seen::add);
    file.store((number, content) -> seen.add(number));
    assertThat(seen).isEmpty();
  }

  private static byte[] scalar(int step) {
    UnknownFieldSet value =
        UnknownFieldSet.newBuilder()
            .mergeLengthDelimitedField(1, ByteString.copyFromUtf8("loss"))
            .addField(
                2,
                UnknownFieldSet.Field.newBuilder().addFixed32(Float.floatToIntBits(0.1f)).build())
            .build();
    UnknownFieldSet summary =
        UnknownFieldSet.newBuilder().mergeLengthDelimitedField(1, value.toByteString()).build();
    return UnknownFieldSet.newBuilder()
        .mergeVarintField(2, step)
        .mergeLengthDelimitedField(5, summary.toByteString())
        .build()
        .toByteArray();
  }

  /** Only the length's checksum is filled in. */
  private static byte[] record(byte[] event) {
    ByteBuffer record =
        ByteBuffer.allocate(16 + event.length).order(ByteOrder.LITTLE_ENDIAN).putLong(event.length);
    int checksum = Hashing.crc32c().hashBytes(record.array(), 0, 8).asInt();
    return record.putInt(((checksum >>> 15) | (checksum << 17)) + 0xa282ead8).put(event).array();
  }
}
