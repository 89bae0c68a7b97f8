package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.JobResult;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.LaneOutput;
import io.weft.core.control.Role;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Drives {@code predict}: one pass in which the workers score a lane at a time on each core. Each
 * try at a lane has a file of its own, and only the one that was reported is published. There are
 * no checkpoints, so a new master begins the pass again.
 */
public final class PredictionJobDriver extends BuiltInJobDriver {
  private final LanePass<?, ?> pass;

  /** Maps each file's final name to the path where it is staged. */
  private final Map<String, String> files = new TreeMap<>();

  private final ReadOnlyServers servers;
  private long rows;
  private long escapedCells;

  public PredictionJobDriver(Dependencies dependencies) {
    super(dependencies);
    servers = new ReadOnlyServers(context, registry);
    if (servers.areAny()) {
      servers.load(JobFiles.SAVED_MODEL);
    }
    pass =
        new LanePass<>(
            assigner,
            LanePass.predicting(context.get(Options.WORKER_CORES)),
            this::predict,
            this::add);
  }

  @Override
  public boolean advance(boolean stopping) {
    assigner.reconcile(false);
    output.request();
    if (pass.collect()) {
      checkBadRows();
      if (escapedCells > 0) {
        context.warn(
            "Put an apostrophe before %s that a spreadsheet would run as a formula. --output-format"
                + " parquet changes none.",
            HumanReadable.count(escapedCells, "cell"));
      }
      if (files.isEmpty()) {
        context.fail("--input has no rows.");
      } else {
        StagedResult staged = new StagedResult.Files(JobFiles.PREDICTIONS, files);
        context.succeed(new JobResult(staged, null, null, List.of(rows), badRows, skippedLines));
      }
    }
    return false;
  }

  @Override
  public void order() {
    order(Role.WORKER, pass::assignmentOf, null);
    order(Role.SERVER, servers::assignmentOf, null);
  }

  @Override
  public String activity() {
    return isLoading() ? LOADING : "predicting";
  }

  @Override
  public double progress() {
    return pass.shareDone();
  }

  private boolean isLoading() {
    return servers.areAny() && servers.serving() == null;
  }

  private Assignment predict(List<Integer> lanes) {
    String folder = output.path();
    return folder == null || isLoading()
        ? new Assignment.Idle()
        : new Assignment.Predict(lanes, folder, servers.serving());
  }

  private void add(LaneOutput lane) {
    rows += lane.rows();
    countBadRows(lane.badRows(), lane.firstBadRow(), lane.skippedLines());
    if (lane.rows() > 0) {
      String name =
          String.format(Locale.ROOT, "part-%05d", files.size())
              + context.get(Options.OUTPUT_FORMAT).suffix();
      escapedCells += lane.escapedCells();
      files.put(name, output.path() + "/" + lane.file());
    }
  }
}
