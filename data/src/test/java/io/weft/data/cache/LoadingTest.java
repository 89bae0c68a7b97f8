package io.weft.data.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.data.Inputs;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Rule;
import org.junit.Test;

/** How much is read, what is kept, and what happens when reading fails. */
public class LoadingTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void textIsReadOnceEvenWithATinyCache() throws IOException {
    InputPlan plan = mixedInput();
    ParsedCache cache = inputs.cache(30_000);
    Dataset dataset =
        new Dataset(Inputs.withBlocks(plan, 20_000), inputs.conf, cache, Inputs.STRICT, () -> {});
    List<String> first = inputs.epoch(dataset, 0, 1, 0);
    long read = inputs.conf.bytesRead;
    dataset.hold(new int[0]);
    assertThat(inputs.epoch(dataset, 0, 1, 1)).hasSameSizeAs(first);
    assertThat(inputs.epoch(dataset, 0, 1, 0)).isEqualTo(first);
    assertThat(inputs.conf.bytesRead).isEqualTo(read);
    assertThat(cache.heapBytes()).isBetween(1L, 30_000L);
    assertThat(cache.spilledBytes()).isPositive();
    cache.close();
    assertThat(inputs.local("_spill")).isEmptyDirectory();
  }

  @Test
  public void anInterruptDoesNotLoseSpilledBlocks() throws IOException {
    Dataset dataset = inputs.dataset(mixedInput(), 0, 20_000);
    List<String> rows = inputs.epoch(dataset, 0, 1, 0);
    Thread.currentThread().interrupt();
    try {
      assertThat(inputs.epoch(dataset, 0, 1, 0)).isEqualTo(rows);
    } finally {
      Thread.interrupted();
    }
  }

  @Test
  public void aCompressedFileIsScannedOnceForAllHeldLanes() throws IOException {
    inputs.write("a.gz", Inputs.numbered(0, 1000));
    Dataset dataset = inputs.dataset(inputs.plan(8, "a.gz"));
    inputs.conf.opens = 0;
    dataset.hold(new int[] {1, 4, 6});
    for (int lane : new int[] {4, 1, 6}) {
      assertThat(dataset.survey(lane).blockRows()).containsExactly(125);
    }
    assertThat(inputs.conf.opens).isEqualTo(1);
  }

  @Test
  public void aNewOwnerParsesOnlyTheBlockItNeeds() throws IOException {
    inputs.write("a", Inputs.numbered(0, 20_000));
    InputPlan plan = inputs.plan(2, "a");
    int[] blockRows = inputs.dataset(plan, 0, 10_000).survey(1).blockRows();
    inputs.conf.opens = 0;
    inputs.dataset(plan, 0, 10_000).read(1, blockRows, 1, 0, 5000, 5001, new Rows());
    assertThat(blockRows).hasSizeGreaterThan(10);
    assertThat(inputs.conf.opens).isEqualTo(1);
  }

  @Test
  public void workAbandonedAtAnyPointCanBeDoneAgainAndCachesNothingTwice() throws IOException {
    InputPlan plan = mixedInput();
    AtomicInteger calls = new AtomicInteger();
    ParsedCache whole = inputs.cache(0);
    List<String> expected =
        inputs.epoch(
            new Dataset(
                Inputs.withBlocks(plan, 50_000),
                inputs.conf,
                whole,
                Inputs.STRICT,
                calls::incrementAndGet),
            1,
            1,
            0);
    assertThat(calls.get()).isGreaterThan(5);
    for (int call = 1; call <= calls.get(); call++) {
      AtomicInteger left = new AtomicInteger(call);
      Runnable abandon =
          () -> {
            if (left.decrementAndGet() == 0) {
              throw new CancellationException();
            }
          };
      ParsedCache cache = inputs.cache(0);
      Dataset dataset =
          new Dataset(Inputs.withBlocks(plan, 50_000), inputs.conf, cache, Inputs.STRICT, abandon);
      assertThatThrownBy(() -> dataset.survey(1)).isInstanceOf(CancellationException.class);
      assertThat(inputs.epoch(dataset, 1, 1, 0)).isEqualTo(expected);
      assertThat(cache.spilledBytes()).isEqualTo(whole.spilledBytes());
    }
  }

  @Test
  public void aFailingFileSystemIsAnOrdinaryFaultThatARetryCures() throws IOException {
    for (String name : List.of("a", "a.gz", "a.bz2", "a.snappy", "a.zst", "a.lz4", "a.lzo")) {
      inputs.write(name, Inputs.numbered(0, 20_000));
      for (int bytes : new int[] {0, 1}) {
        Dataset dataset = inputs.dataset(inputs.plan(1, name));
        inputs.conf.failAfterBytes = inputs.conf.bytesRead + bytes;
        assertThatThrownBy(() -> dataset.survey(0))
            .as(name)
            .isExactlyInstanceOf(IOException.class)
            .hasMessage("the disk is away");
        inputs.conf.failAfterBytes = Long.MAX_VALUE;
        assertThat(dataset.survey(0).blockRows()).containsExactly(20_000);
      }
    }
  }

  @Test
  public void aChangedFileIsRefused() throws IOException {
    for (String name : List.of("a", "a.gz")) {
      inputs.write(name, "1 1:1\n");
      Dataset dataset = inputs.dataset(inputs.plan(1, name));
      Files.setLastModifiedTime(inputs.local(name), FileTime.fromMillis(5000));
      assertChanged(dataset, name + " has a new modification time");
      inputs.write(name, Inputs.numbered(0, 100));
      assertChanged(dataset, name + " had ");
      Files.delete(inputs.local(name));
      assertChanged(dataset, name + " is gone");
    }
  }

  @Test
  public void blocksThatDifferFromTheSurveyAreRefused() throws IOException {
    for (String name : List.of("a", "a.gz")) {
      inputs.write(name, "1 1:1\n");
      for (int[] blockRows : new int[][] {{2}, {1, 1}}) {
        Dataset dataset = inputs.dataset(inputs.plan(1, name));
        assertThatThrownBy(() -> dataset.read(0, blockRows, 0, 0, 0, 1, new Rows()))
            .isInstanceOf(BadInputException.class)
            .hasMessageContaining("changed since submission");
      }
    }
  }

  @Test
  public void aRangeOutsideTheLaneIsTheCallersFault() throws IOException {
    inputs.write("a", "1 1:1\n");
    Dataset dataset = inputs.dataset(inputs.plan(1, "a"));
    assertThatThrownBy(() -> dataset.read(0, new int[] {1}, 0, 0, 0, 2, new Rows()))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static void assertChanged(Dataset dataset, String how) {
    assertThatThrownBy(() -> dataset.survey(0))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("changed since submission", how);
  }

  private InputPlan mixedInput() throws IOException {
    inputs.write("in/a", Inputs.numbered(0, 8000));
    inputs.write("in/b.gz", Inputs.numbered(8000, 24_000));
    return inputs.plan(2, "in");
  }
}
