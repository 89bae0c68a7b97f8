package io.weft.engine;

import com.google.common.primitives.Ints;
import io.weft.core.control.FatalException;
import io.weft.core.control.LaneCensus;
import io.weft.data.BadInputException;
import io.weft.data.Dataset;
import io.weft.data.LaneSurvey;
import io.weft.data.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** The files that the client planned, as a worker's {@link Input}. For the worker's thread. */
public final class PlannedInput implements Input {
  private final Dataset training;
  private final Dataset validation;
  private final long seed;

  /** A census's lists as arrays, so that reading a batch does not copy them. */
  private final IdentityHashMap<List<Integer>, int[]> blockRows = new IdentityHashMap<>();

  public PlannedInput(Dataset training, Dataset validation, long seed) {
    this.training = training;
    this.validation = validation;
    this.seed = seed;
  }

  @Override
  public void hold(List<Integer> lanes) {
    blockRows.clear();
    training.hold(Ints.toArray(lanes));
    validation.hold(Ints.toArray(lanes));
  }

  @Override
  public LaneCensus survey(int lane) {
    try {
      LaneSurvey rows = training.survey(lane);
      List<Integer> negatives = new ArrayList<>();
      if (rows.hasZeroLabel()) {
        negatives.add(0);
      }
      if (rows.hasMinusOneLabel()) {
        negatives.add(-1);
      }
      return new LaneCensus(
          lane,
          Ints.asList(rows.blockRows()),
          Ints.asList(validation.survey(lane).blockRows()),
          negatives);
    } catch (IOException e) {
      throw unchecked(e);
    }
  }

  @Override
  public void readTraining(LaneCensus lane, int epoch, long from, long to, Rows into) {
    read(training, lane.lane(), lane.training(), epoch, from, to, into);
  }

  @Override
  public void readValidation(LaneCensus lane, long from, long to, Rows into) {
    read(validation, lane.lane(), lane.validation(), 0, from, to, into);
  }

  private void read(
      Dataset dataset, int lane, List<Integer> blocks, int epoch, long from, long to, Rows into) {
    try {
      dataset.read(
          lane, blockRows.computeIfAbsent(blocks, Ints::toArray), seed, epoch, from, to, into);
    } catch (IOException e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(IOException e) {
    return e instanceof BadInputException ? new FatalException(e) : new UncheckedIOException(e);
  }
}
