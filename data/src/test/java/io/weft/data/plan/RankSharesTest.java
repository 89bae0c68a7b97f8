package io.weft.data.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.InputFile;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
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

/** Each record or file goes to exactly one rank, and the ranks get alike. */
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

  @Test
  public void aRecordWithQuotedLineBreaksGoesWholeToOneRank() throws IOException {
    write("a.csv", "\n\"first\nname\",x\n\"a\n\nb\",1\nc,2\n\"d,\"\"\ne\",3\n");
    write("b.tsv", "name\tx\n4\t\"f\ng\"\n");
    assertThat(texts(list(false), 2))
        .containsExactly("\"a\n\nb\",1\n\"d,\"\"\ne\",3\n", "c,2\n4\t\"f\ng\"\n");
    assertThat(list(false).mostRanks(conf, 9)).isEqualTo(4);
  }

  @Test
  public void whatTrainingWouldSkipOrRefuseIsLeftToTheProgram() throws IOException {
    write("a.csv", "x,y\n# note\n,\nx,y\n\"open,1\n2,3\n4\n");
    write("b.txt", "# note\n \n\"a\nb\"\n");
    assertThat(texts(list(false), 2))
        .containsExactly("# note\nx,y\n2,3\n# note\n\"a\n", ",\n\"open,1\n4\n \nb\"\n");
  }

  @Test
  public void quotesThatAreJustTextJoinNoLines() throws IOException {
    write("a.tsv", "text\ty\n" + "\"Hi,\" he said\t1\n".repeat(3) + "\"So\t0\nit goes\"\t1\n");
    assertThat(list(false).mostRanks(conf, 9)).isEqualTo(5);
  }

  @Test
  public void rangesOfCsvMeetAtTheStartOfARecord() throws IOException {
    String record = "1,\"a\n2,b\n\"\n";
    write("a.csv", "y,x\n" + record.repeat(20_000));
    for (long cut = 150_000; cut < 150_000 + record.length(); cut++) {
      List<String> halves = cutAt(cut);
      assertThat(halves.get(1)).startsWith(record);
      assertThat(halves.get(0) + halves.get(1)).isEqualTo(record.repeat(20_000));
    }
  }

  @Test
  public void rangesLoseAndRepeatNoLineAmongStrayQuotes() throws IOException {
    List<String> odd = List.of("\"open,1", "close\",1", "\",\"", "1,\"a\"b", "\"");
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      StringBuilder rows = new StringBuilder();
      for (int row = 0; row < 30_000; row++) {
        boolean isOdd = row > 600 && random.nextInt(seed % 2 == 0 ? 20 : 5000) == 0;
        rows.append(isOdd ? odd.get(random.nextInt(odd.size())) : row + ",x").append('\n');
      }
      write("a.csv", "y,x\n" + rows);
      for (int cut = 0; cut < 10; cut++) {
        String both = String.join("", cutAt(1 + random.nextInt(rows.length())));
        assertThat(both.contentEquals(rows)).as("seed %d, cut %d", seed, cut).isTrue();
      }
    }
  }

  @Test
  public void theLogNamesFewOfManyShares() {
    Share share = new Share(new InputFile("file:/a", 9, 0, false), true, 2, 5, List.of(0));
    assertThat(Share.describe(Collections.nCopies(10_000, share)))
        .contains("file:/a bytes 2-5")
        .endsWith(" and 9984 more")
        .hasSizeLessThan(500);
  }

  /** Checkpoints of 0.1.0 hold this hash. */
  @Test
  public void theFingerprintIsPinned() {
    List<InputFile> files =
        List.of(
            new InputFile("file:/a%20b.csv", 5, 7, false),
            new InputFile("file:/c.gz", 1_234_567, 8, true));
    assertThat(new RankShares(files, null, false, true).fingerprint())
        .isEqualTo("904eaae05dee3536");
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.getRoot().toPath().resolve(name), text);
  }

  /** The only file's records before and after a byte, as ranks of a large input would get them. */
  private List<String> cutAt(long cut) throws IOException {
    RankShares shares = list(false);
    InputFile file = shares.files().get(0);
    return List.of(
        text(shares, List.of(new Share(file, true, 0, cut, List.of(0))), 0),
        text(shares, List.of(new Share(file, true, cut, file.length(), List.of(1))), 1));
  }

  private List<String> texts(RankShares shares, int ranks) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      texts.add(text(shares, shares.of(conf, rank, ranks), rank));
    }
    return texts;
  }

  private String text(RankShares shares, List<Share> own, int rank) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Share share : own) {
      shares.copy(conf, share, rank, out);
    }
    return out.toString(UTF_8);
  }

  private RankShares list(boolean whole) throws IOException {
    return RankShares.list(
        conf, List.of(new Path(folder.getRoot().toURI())), whole ? InputFormat.FILES : null, true);
  }

  /** Each rank's lines, up to their first space. */
  private List<List<String>> read(RankShares shares, int ranks) throws IOException {
    return texts(shares, ranks).stream()
        .map(
            text ->
                text.lines().map(line -> Splitter.on(' ').split(line).iterator().next()).toList())
        .toList();
  }

  @Test
  public void theGivenFormatCountsWhateverTheFilesName() throws IOException {
    File file = folder.newFile("part-00000");
    Files.writeString(file.toPath(), "name,text\na,\"two\nlines\"\nb,one\n");
    List<Path> paths = List.of(new Path(file.toURI()));

    assertThat(RankShares.list(conf, paths, InputFormat.CSV, true).mostRanks(conf, 9)).isEqualTo(2);
    assertThat(RankShares.list(conf, paths, null, true).mostRanks(conf, 9)).isEqualTo(4);
  }
}
