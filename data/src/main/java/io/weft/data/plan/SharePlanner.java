package io.weft.data.plan;

import com.google.common.primitives.Ints;
import io.weft.data.file.InputFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Cuts files into {@link Share}s, without opening them. It has two tools: it takes files as one run
 * of bytes and cuts that into equal parts, or it deals files to the owners that have least so far.
 * Three policies use them.
 *
 * <ul>
 *   <li>{@link TrainingShares} gives a lane pieces from all over the splittable files, and deals
 *       the others. Checkpoints hold positions in the resulting order, so a job's arithmetic must
 *       never change.
 *   <li>{@linkplain #forPrediction Prediction} gives a lane one contiguous part, so that the lanes,
 *       one after the other, have the input's order.
 *   <li>A user's program gives a rank {@linkplain #forRank records} or {@linkplain #wholeFiles
 *       whole files}.
 * </ul>
 *
 * <p>Every process must work out the same shares, so all of this is a pure function of the list of
 * files. Immutable.
 */
public final class SharePlanner {
  private static final int PIECES_PER_SPLIT = 8;

  /**
   * A file or row group is dealt among so many owners that it makes up at most 1/16 of each one's
   * load, if there are enough owners.
   */
  private static final int ITEMS_PER_OWNER = 16;

  /**
   * A file is too large for one lane if it has this many lanes' shares, and one in this many bytes.
   */
  private static final int OUTSIZED = 4;

  /**
   * For an input up to this size, every rank reads all the text and keeps every n-th record, so
   * that the ranks' counts of records differ by 1 at most.
   */
  private static final long MAX_DEALT_BYTES = 64 << 20;

  private final List<InputFile> files;
  private final Predicate<InputFile> isSplittable;

  /** Where each file starts in the run of bytes, and last where the run ends. */
  private final long[] starts;

  /** Takes the files as one run of bytes. */
  private SharePlanner(List<InputFile> files, Predicate<InputFile> isSplittable) {
    this.files = files;
    this.isSplittable = isSplittable;
    starts = new long[files.size() + 1];
    for (int i = 0; i < files.size(); i++) {
      starts[i + 1] = starts[i] + files.get(i).length();
    }
  }

  /** The shares of every lane in training. */
  public static final class TrainingShares {
    private final int lanes;
    private final SharePlanner splittable;

    /** How many splits each lane has, so that none is larger than a block. */
    public final int splitsPerLane;

    /** The compressed, Parquet and ORC files, each with the lanes that its rows are dealt to. */
    public final List<Share> unsplittable;

    public TrainingShares(InputPlan plan) {
      lanes = plan.lanes();
      List<InputFile> cut = plan.files().stream().filter(plan.layout()::isSplittable).toList();
      splittable = new SharePlanner(cut, file -> true);
      long round = (long) lanes * plan.blockBytes();
      splitsPerLane = Math.toIntExact((InputFile.totalLength(cut) + round - 1) / round);
      List<InputFile> dealt =
          plan.files().stream().filter(file -> !plan.layout().isSplittable(file)).toList();
      unsplittable = plan.schema().firstRelease() ? dealRows(dealt, lanes) : dealWhole(dealt, plan);
    }

    /**
     * One split of a lane, in the order of the input. Its pieces are spread over all the splittable
     * files, so that sorted input still gives mixed batches.
     */
    public List<Share> split(int lane, int split) {
      long splits = (long) lanes * splitsPerLane;
      long pieces = splits * PIECES_PER_SPLIT;
      List<Share> shares = new ArrayList<>();
      for (long piece = (long) split * lanes + lane; piece < pieces; piece += splits) {
        shares.addAll(splittable.part(piece, pieces, lane));
      }
      return shares;
    }
  }

  /** Deals each file's rows in turn to as many lanes as it takes to keep the lanes even. */
  private static List<Share> dealRows(List<InputFile> files, int lanes) {
    List<List<Integer>> owners = dealEvenly(lengths(files), numbers(lanes));
    return IntStream.range(0, files.size())
        .mapToObj(i -> whole(files.get(i), owners.get(i)))
        .toList();
  }

  /**
   * Gives each file, or each row group if the plan has those, to one lane, so that one worker
   * decodes it. The largest go first, each to the lane that has least so far. Rows are dealt
   * instead if that would leave a lane empty, or give one lane a large part of the whole input.
   */
  private static List<Share> dealWhole(List<InputFile> files, InputPlan plan) {
    List<List<Long>> groups =
        files.stream().map(file -> plan.groupRows().getOrDefault(file.uri(), List.of(1L))).toList();
    List<Long> sizes = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      double bytesPerRow =
          files.get(i).length() / (double) groups.get(i).stream().mapToLong(Long::longValue).sum();
      groups.get(i).forEach(rows -> sizes.add((long) Math.ceil(rows * bytesPerRow)));
    }
    long total = InputFile.totalLength(files);
    if (sizes.size() < plan.lanes()
        || Collections.max(sizes) > Math.max(total / OUTSIZED, OUTSIZED * total / plan.lanes())) {
      return dealRows(files, plan.lanes());
    }
    List<Integer> bySize =
        numbers(sizes.size()).stream()
            .sorted(Comparator.comparingLong(i -> -sizes.get(i)))
            .toList();
    List<List<Integer>> dealt =
        deal(
            bySize.stream().mapToLong(sizes::get).toArray(), numbers(plan.lanes()), Long.MAX_VALUE);
    int[] owners = new int[sizes.size()];
    for (int i = 0; i < owners.length; i++) {
      owners[bySize.get(i)] = dealt.get(i).get(0);
    }
    List<Share> shares = new ArrayList<>();
    for (int i = 0, first = 0; i < files.size(); first += groups.get(i++).size()) {
      List<Integer> own = Ints.asList(owners).subList(first, first + groups.get(i).size());
      shares.add(new Share(files.get(i), false, 0, files.get(i).length(), own, own.size() > 1));
    }
    return shares;
  }

  static List<Share> forPrediction(InputPlan plan, int lane) {
    return new SharePlanner(plan.files(), plan.layout()::isSplittable)
        .part(Objects.checkIndex(lane, plan.lanes()), plan.lanes(), lane);
  }

  /**
   * A rank's shares of records. If the input is large, the rank gets one contiguous part of the
   * uncompressed files. Of compressed files, and of all files of a small input, it gets every n-th
   * record.
   */
  static List<Share> forRank(
      List<InputFile> files, int rank, int ranks, InputFile.Function<Long> countRecords)
      throws IOException {
    boolean isSmall = InputFile.totalLength(files) <= MAX_DEALT_BYTES;
    List<InputFile> cut = files.stream().filter(file -> !isSmall && !file.compressed()).toList();
    List<Share> shares = new SharePlanner(cut, file -> true).part(rank, ranks, rank);
    List<Integer> twoRounds = IntStream.range(0, 2 * ranks).mapToObj(i -> i % ranks).toList();
    int first = 0;
    for (InputFile file : files) {
      if (isSmall || file.compressed()) {
        shares.add(whole(file, twoRounds.subList(first, first + ranks)));
        // In a small input the records are counted, so that the next file starts with the rank
        // whose turn it is.
        first =
            (int) ((first + (isSmall && files.size() > 1 ? countRecords.apply(file) : 1)) % ranks);
      }
    }
    shares.sort(Comparator.comparing(share -> share.file().toString()));
    return shares;
  }

  /** A rank's files: the largest go first, each to the rank that has least so far. */
  static List<Share> wholeFiles(List<InputFile> files, int rank, int ranks) {
    List<InputFile> bySize =
        files.stream().sorted(Comparator.comparingLong(InputFile::length).reversed()).toList();
    List<List<Integer>> owners = deal(lengths(bySize), numbers(ranks), Long.MAX_VALUE);
    return IntStream.range(0, bySize.size())
        .filter(i -> owners.get(i).contains(rank))
        .mapToObj(i -> whole(bySize.get(i), owners.get(i)))
        .sorted(Comparator.comparing(share -> share.file().uri()))
        .toList();
  }

  /**
   * Chooses the owners of each item, which is a file or a row group. An item gets no more owners
   * than it takes to keep the loads even, because every worker that holds one of those owners must
   * decode the whole item.
   */
  static List<List<Integer>> dealEvenly(long[] sizes, List<Integer> owners) {
    long load = Arrays.stream(sizes).sum() / owners.size();
    return deal(sizes, owners, Math.max(1, load / ITEMS_PER_OWNER));
  }

  /**
   * Deals each item to the owners that have least so far. An item gets one owner for every {@code
   * most} of its size.
   */
  private static List<List<Integer>> deal(long[] sizes, List<Integer> owners, long most) {
    long[] load = new long[owners.size()];
    PriorityQueue<Integer> lightest =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(i -> load[i]).thenComparingInt(i -> i));
    lightest.addAll(numbers(load.length));
    List<List<Integer>> dealt = new ArrayList<>();
    for (long size : sizes) {
      int count = (int) Math.min(load.length, (size - 1) / most + 1);
      List<Integer> chosen = Ints.asList(new int[count]);
      chosen.replaceAll(unset -> lightest.remove());
      // The first owners get any records left over, so the order is rotated from item to item.
      Collections.rotate(chosen, -dealt.size());
      chosen.forEach(i -> load[i] += size / count);
      lightest.addAll(chosen);
      chosen.replaceAll(owners::get);
      dealt.add(chosen);
    }
    return dealt;
  }

  /** One of {@code parts} equal parts of the run, as a share of each file that it touches. */
  private List<Share> part(long part, long parts, int owner) {
    long from = partStart(part, parts);
    long to = partStart(part + 1, parts);
    List<Share> shares = new ArrayList<>();
    int found = Arrays.binarySearch(starts, from);
    for (int i = found >= 0 ? found : -found - 2; from < to; from = starts[++i]) {
      InputFile file = files.get(i);
      long end = Math.min(to - starts[i], file.length());
      shares.add(new Share(file, isSplittable.test(file), from - starts[i], end, List.of(owner)));
    }
    return shares;
  }

  /** {@code bytes * part / parts}, without the product that could overflow. */
  private long partStart(long part, long parts) {
    long bytes = starts[files.size()];
    return bytes / parts * part + bytes % parts * part / parts;
  }

  private static Share whole(InputFile file, List<Integer> owners) {
    return new Share(file, false, 0, file.length(), owners);
  }

  private static long[] lengths(List<InputFile> files) {
    return files.stream().mapToLong(InputFile::length).toArray();
  }

  private static List<Integer> numbers(int count) {
    return IntStream.range(0, count).boxed().toList();
  }
}
