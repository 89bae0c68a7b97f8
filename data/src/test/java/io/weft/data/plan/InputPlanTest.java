package io.weft.data.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.data.Inputs;
import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Listing the input, and carrying the plan to other processes. */
public class InputPlanTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void foldersAndGlobsSkipHiddenAndEmptyFiles() throws IOException {
    for (String name : List.of("b", "a", "day=1/c", "_SUCCESS", ".a.crc", "_temporary/d")) {
      inputs.write("_in/" + name, "1 1:1\n");
    }
    inputs.write("_in/empty", "");
    assertThat(names("_in")).containsExactly("a", "b", "c");
    assertThat(names("_in/*")).containsExactly("a", "b", "c");
    assertThat(names("_in/*/*")).containsExactly("c");
    assertThat(names("_in/_temp*")).containsExactly("d");
  }

  @Test
  public void aFileNamedTwiceCountsOnce() throws IOException {
    inputs.write("in/a", "1 1:1\n");
    inputs.write("in/b", "1 1:1\n");
    InputPlan plan = inputs.plan(4, "in/b", "in", "in/{a,b}", "in/../in/a");
    assertThat(plan.files()).hasSize(2);
    assertThat(plan.bytes()).isEqualTo(12);
    assertThat(plan.fingerprint()).isEqualTo(inputs.plan(4, "in").fingerprint());
  }

  @Test
  public void pathsThatLeadNowhereAreRefused() {
    assertRefused("absent", "absent does not exist");
    assertRefused("part-*", "part-* matches no file");
    assertRefused("part-[", "not a valid pattern");
  }

  @Test
  public void inputWithoutRowsIsRefused() throws IOException {
    inputs.write("in/a", "");
    assertRefused("in", "no rows");
    inputs.write("in/b", "\ufeff\r\n# nothing\n \n");
    inputs.write("in/c.gz", "\n#\n");
    assertRefused("in", "no rows");
  }

  @Test
  public void theFingerprintFollowsPathLengthAndTime() throws IOException {
    assertThat(
            List.of(
                fingerprint("a", "1\n", 1000),
                fingerprint("b", "1\n", 1000),
                fingerprint("a", "1 \n", 1000),
                fingerprint("a", "1\n", 2000)))
        .doesNotHaveDuplicates();
  }

  @Test
  public void aPlanSurvivesWritingEvenWithOddNames() throws IOException {
    inputs.write("a b%20[1] #?", "1 1:1\n");
    inputs.write("c.gz", "0 2:1\n");
    InputPlan plan = inputs.plan(5, "a b%20[1] #?", "c.gz");
    InputPlan copy = InputPlan.read(new ByteArrayInputStream(bytes(plan)));
    assertThat(copy.lanes()).isEqualTo(5);
    assertThat(copy.files()).hasSize(2).isEqualTo(plan.files());
    assertThat(copy.fingerprint()).isEqualTo(plan.fingerprint());
  }

  @Test
  public void aPlanOfTenThousandFilesSurvivesWriting() throws IOException {
    inputs.write("in/a", "1 1:1\n");
    InputPlan one = inputs.plan(4, "in");
    List<InputFile> files =
        IntStream.range(0, 10_000)
            .mapToObj(
                i -> new InputFile("hdfs://nn/in/part%20" + i, Long.MAX_VALUE >> 16, i, i % 2 == 0))
            .toList();
    InputPlan plan = new InputPlan(files, one.lanes(), one.blockBytes(), one.layout());
    ByteArrayOutputStream staged = new ByteArrayOutputStream();
    plan.write(staged);
    assertThat(InputPlan.read(new ByteArrayInputStream(staged.toByteArray()))).isEqualTo(plan);
  }

  @Test
  public void aPlanOfAnotherFormatIsRefused() throws IOException {
    byte[] bytes = bytes(inputs.plan(1));
    bytes[7] = 9;
    assertThatThrownBy(() -> InputPlan.read(new ByteArrayInputStream(bytes)))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("format 9");
  }

  private String fingerprint(String name, String text, long modified) throws IOException {
    inputs.write(name, text);
    Files.setLastModifiedTime(inputs.local(name), FileTime.fromMillis(modified));
    return inputs.plan(1, name).fingerprint();
  }

  private static byte[] bytes(InputPlan plan) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    plan.write(out);
    return out.toByteArray();
  }

  private List<String> names(String path) throws IOException {
    return inputs.plan(1, path).files().stream().map(file -> file.path().getName()).toList();
  }

  private void assertRefused(String path, String why) {
    assertThatThrownBy(() -> inputs.plan(1, path))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(why);
  }
}
