package io.weft.container.program;

import io.weft.container.agent.RunProcesses;
import io.weft.container.checkpoint.RunFolder;
import io.weft.container.metrics.ReportLog;
import io.weft.container.metrics.TensorBoardFolder;
import io.weft.core.control.ProgramMetrics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that one run in this container says of its progress. On the agent's thread. */
final class ProgramReports {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramReports.class);

  private final Map<Integer, ReportLog> logs = new TreeMap<>();
  private final Optional<TensorBoardFolder> tensorBoard;

  ProgramReports(RunFolder folder, List<Integer> ranks, Optional<TensorBoardFolder> tensorBoard) {
    ranks.forEach(rank -> logs.put(rank, new ReportLog(folder.reports().resolve("rank-" + rank))));
    this.tensorBoard = tensorBoard;
  }

  RunProcesses.Reports take() {
    List<ProgramMetrics> shown = new ArrayList<>();
    tensorBoard
        .map(TensorBoardFolder::takeScalars)
        .filter(scalars -> logs.containsKey(0))
        .ifPresent(shown::addAll);
    boolean hasReported = false;
    for (Map.Entry<Integer, ReportLog> log : logs.entrySet()) {
      try {
        Optional<ProgramMetrics> report = log.getValue().take();
        hasReported |= report.map(ProgramMetrics::step).isPresent();
        report.filter(any -> log.getKey() == 0).ifPresent(shown::add);
      } catch (IOException e) {
        LOG.warn("Could not read the reports of rank {}: {}", log.getKey(), e.toString());
      }
    }
    return new RunProcesses.Reports(hasReported, shown);
  }

  /** Ends once the last event files are stored, or have taken too long. */
  CompletableFuture<?> finish() {
    return tensorBoard.orElseThrow().finish();
  }

  void close() {
    logs.values().forEach(ReportLog::close);
  }
}
