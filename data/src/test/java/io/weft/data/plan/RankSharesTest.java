package io.weft.data.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Each line or file goes to exactly one rank, and the ranks get alike. */
public class RankSharesTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Configuration conf = new Configuration();

  @Test
  public void smallInputIsDealtSoThatCountsDifferByOneAtMost() throws IOException {
    Random random = new Random(1);
    List<String> all = new ArrayList<>();
    for (int file = 0; file < 7; file++) {
      List<String> lines =
          Stream.generate(() -> "row," + random.nextLong()).limit(random.nextInt(9)).toList();
      all.addAll(lines);
      File part = folder.newFile(file + (file == 3 ? ".csv.gz" : ".csv"));
      try (OutputStream raw = Files.newOutputStream(part.toPath());
          OutputStream out = file == 3 ? new GZIPOutputStream(raw) : raw) {
        out.write(("\ufeffname,value\r\n\r\n" + String.join("\r\n", lines)).getBytes(UTF_8));
      }
    }
    RankShares shares = list(false);

    for (int ranks = 1; ranks <= 5; ranks++) {
      List<List<String>> read = read(shares, ranks);
      assertThat(read.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(all);
      int fewest = all.size() / ranks;
      assertThat(read).allSatisfy(lines -> assertThat(lines).hasSizeBetween(fewest, fewest + 1));
    }
    assertThat(shares.mostRanks(conf, 1000)).isEqualTo(all.size());
  }

  @Test
  public void largeInputIsCutIntoEqualRanges() throws IOException {
    String padding = "x".repeat(20_000);
    int lines = 0;
    for (int count : new int[] {3, 3000, 500}) {
      try (Writer out = Files.newBufferedWriter(folder.newFile().toPath())) {
        for (int i = 0; i < count; i++) {
          out.write(lines++ + " " + padding + "\n");
        }
      }
    }

    List<List<String>> read = read(list(false), 3);

    assertThat(read.stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, lines).mapToObj(Integer::toString).toList());
    assertThat(read).allSatisfy(own -> assertThat(own).hasSizeBetween(1166, 1169));
  }

  @Test
  public void wholeFilesAreBalancedByTheirSize() throws IOException {
    for (int size : new int[] {9, 5, 3, 1}) {
      Files.writeString(folder.newFile().toPath(), "y".repeat(size));
    }
    RankShares shares = list(true);

    assertThat(read(shares, 2)).allSatisfy(own -> assertThat(own).containsExactly("y".repeat(9)));
    assertThat(shares.mostRanks(conf, 5)).isEqualTo(4);
  }

  private RankShares list(boolean whole) throws IOException {
    return RankShares.list(conf, List.of(new Path(folder.getRoot().toURI())), whole, true);
  }

  /** Each rank's lines, up to their first space. */
  private List<List<String>> read(RankShares shares, int ranks) throws IOException {
    List<List<String>> read = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      for (RankShares.Split split : shares.of(conf, rank, ranks)) {
        shares.copy(conf, split, out);
      }
      read.add(
          out.toString(UTF_8)
              .lines()
              .map(line -> Splitter.on(' ').split(line).iterator().next())
              .toList());
    }
    return read;
  }
}
