package io.weft.simulation.job.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What every file of the simulated program holds: who wrote it, and at which step.
 *
 * @param generation of the group that the run was started in
 * @param ranks how many ranks that group has
 */
record RankFile(long application, long generation, long run, long rank, long ranks, long step) {
  static RankFile of(byte[] bytes) {
    long[] fields =
        Stream.of(new String(bytes, UTF_8).split(" ")).mapToLong(Long::parseLong).toArray();
    return new RankFile(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]);
  }

  static List<RankFile> allOf(Collection<byte[]> files) {
    return files.stream().map(RankFile::of).toList();
  }

  byte[] bytes() {
    return (application + " " + generation + " " + run + " " + rank + " " + ranks + " " + step)
        .getBytes(UTF_8);
  }
}
