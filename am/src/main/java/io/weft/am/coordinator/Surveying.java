package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.control.Duty;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.PassResult;
import io.weft.core.control.Schedule;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import java.util.List;
import java.util.TreeMap;

/**
 * The first pass: the workers parse their lanes and count the rows. Bad input fails the job here.
 */
final class Surveying implements Phase {
  private final Parts parts;
  private final TreeMap<Integer, LaneCensus> found = new TreeMap<>();

  Surveying(Parts parts) {
    this.parts = parts;
  }

  @Override
  public Phase advance() {
    for (Task worker : parts.crew().members()) {
      if (Crew.resultOf(worker) instanceof PassResult.Surveyed surveyed) {
        surveyed.lanes().forEach(lane -> found.put(lane.lane(), lane));
      }
    }
    Settings settings = parts.context().settings();
    if (found.size() < settings.get(Options.LANES)) {
      return this;
    }
    Census census = new Census(List.copyOf(found.values()), Schedule.of(settings, found.values()));
    check(census, settings);
    if (parts.context().failure() != null) {
      return this;
    }
    parts
        .history()
        .note(
            JobEvent.Type.PHASE,
            "Training on %s for %s."
                .formatted(
                    Words.count(census.schedule().rows(), "row"),
                    Words.count(census.schedule().epochs(), "epoch")));
    return new Training(parts, census);
  }

  @Override
  public Duty dutyOf(Task worker) {
    return new Duty.Survey(parts.crew().lanesOf(worker));
  }

  @Override
  public String activity() {
    return "reading the input";
  }

  private void check(Census census, Settings settings) {
    if (census.schedule().rows() == 0) {
      parts.context().fail("--input has no rows, only blank lines or comments.");
    }
    if (census.validationRows() == 0 && !settings.get(Options.VALIDATION).isEmpty()) {
      parts.context().fail("--validation has no rows, only blank lines or comments.");
    }
    if (census.lanes().stream().flatMap(lane -> lane.negativeLabels().stream()).distinct().count()
        > 1) {
      parts
          .context()
          .fail(
              "--input has both the labels 0 and -1. A binary model takes 1 and 0, or +1 and -1:"
                  + " use one pair throughout.");
    }
  }
}
