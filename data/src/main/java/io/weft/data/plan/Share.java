package io.weft.data.plan;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import io.weft.data.file.InputFile;
import io.weft.data.format.RecordSource;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A part of one file, and who gets its records. This is the one way in which training, prediction
 * and users' programs read their input.
 *
 * <p>Of a splittable file, a share has the records that start in the bytes [from, to). Any other
 * file is read by its {@linkplain RecordSource#groups groups}. Each group stands for a stretch of
 * the file's bytes in proportion to its size, and a share has the groups whose stretch has its
 * middle in the range.
 *
 * @param owners the lanes or ranks to which the records are dealt in turn; often just one
 * @param byGroup whether {@code owners} has instead the one owner of each of the file's groups
 */
public record Share(
    InputFile file, boolean splittable, long from, long to, List<Integer> owners, boolean byGroup) {
  private static final int MOST_DESCRIBED = 16;

  Share(InputFile file, boolean splittable, long from, long to, List<Integer> owners) {
    this(file, splittable, from, to, owners, false);
  }

  /** Takes the record that the source is at. */
  public interface Sink<S> {
    void accept(int owner, S source) throws IOException;
  }

  /**
   * Gives the sink, in order, the records of the wanted owners. Neighbouring shares of one file
   * open it once. Groups that no wanted owner has a record of are not decoded.
   *
   * @return each owner once for every {@linkplain RecordSource#takeSkippedLines skipped line} that
   *     falls to it
   */
  public static <S extends RecordSource> Multiset<Integer> read(
      List<Share> shares, InputFile.Function<S> opener, IntPredicate wanted, Sink<S> sink)
      throws IOException {
    Multiset<Integer> skipped = HashMultiset.create();
    for (int next = 0; next < shares.size(); ) {
      InputFile file = shares.get(next).file;
      try (S source = opener.apply(file)) {
        for (; next < shares.size() && shares.get(next).file.equals(file); next++) {
          shares.get(next).read(source, wanted, sink, skipped);
        }
      }
    }
    return skipped;
  }

  /** The first few shares, for a log. */
  public static String describe(List<Share> shares) {
    int more = shares.size() - MOST_DESCRIBED;
    return shares.stream().limit(MOST_DESCRIBED).toList()
        + (more > 0 ? " and " + more + " more" : "");
  }

  @Override
  public String toString() {
    return file
        + (to - from < file.length() ? " bytes " + from + "-" + to : "")
        + (byGroup ? " by group" : owners.size() > 1 ? " dealt " + owners.size() + " ways" : "");
  }

  private <S extends RecordSource> void read(
      S source, IntPredicate wanted, Sink<S> sink, Multiset<Integer> skipped) throws IOException {
    if (splittable) {
      source.startRange(from, to);
      dealInTurn(source, owners, wanted, sink, skipped);
      return;
    }
    long[] sizes = source.groups();
    List<List<Integer>> groupOwners =
        byGroup
            ? Lists.transform(owners, List::of)
            : sizes.length == 1 ? List.of(owners) : SharePlanner.dealEvenly(sizes, owners);
    BigInteger length = BigInteger.valueOf(file.length());
    BigInteger halves = BigInteger.valueOf(2 * Arrays.stream(sizes).sum());
    long before = 0;
    for (int group = 0; group < sizes.length; before += sizes[group++]) {
      long middle =
          length.multiply(BigInteger.valueOf(2 * before + sizes[group])).divide(halves).longValue();
      if (from <= middle && middle < to && groupOwners.get(group).stream().anyMatch(wanted::test)) {
        source.startGroup(group);
        dealInTurn(source, groupOwners.get(group), wanted, sink, skipped);
      }
    }
  }

  private static <S extends RecordSource> void dealInTurn(
      S source, List<Integer> owners, IntPredicate wanted, Sink<S> sink, Multiset<Integer> skipped)
      throws IOException {
    int[] turns = Ints.toArray(owners);
    for (int turn = 0; source.next(); turn = turn + 1 < turns.length ? turn + 1 : 0) {
      if (wanted.test(turns[turn])) {
        sink.accept(turns[turn], source);
      }
    }
    skipped.add(turns[0], source.takeSkippedLines());
  }
}
