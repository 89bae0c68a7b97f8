package io.weft.local;

import com.google.common.collect.Lists;
import io.weft.core.HumanReadable;
import io.weft.core.status.Summary;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The summary of the demo's job, held against what is known about its input. Immutable. */
record DemoReport(
    Summary summary, int epochs, ClickLog.Sample training, ClickLog.Sample validation) {
  private static final int EPOCHS_A_LINE = 5;

  /** The ways in which the rows applied are not exactly those written. */
  List<String> problems() {
    List<String> problems = new ArrayList<>();
    List<Long> rows = summary.rowsPerEpoch();
    if (rows.size() != epochs) {
      problems.add(
          "The job reports %s, not %s."
              .formatted(HumanReadable.count(rows.size(), "epoch"), epochs));
    }
    for (int i = 0; i < rows.size(); i++) {
      if (rows.get(i) != training.rows()) {
        problems.add(
            "Epoch %s applied %s, not %s."
                .formatted(
                    i + 1,
                    HumanReadable.count(rows.get(i), "row"),
                    HumanReadable.number(training.rows())));
      }
    }
    return problems;
  }

  void printTo(PrintStream out) {
    out.printf(
        "%nRows applied in each epoch, of %s written%n", HumanReadable.number(training.rows()));
    for (List<Long> line : Lists.partition(summary.rowsPerEpoch(), EPOCHS_A_LINE)) {
      out.println("  " + String.join("  ", line.stream().map(HumanReadable::number).toList()));
    }
    if (problems().isEmpty()) {
      out.println("  No row was lost, and none was counted twice.");
    }

    out.printf("%nRecoveries%n");
    for (Summary.Recovery recovery : summary.recoveries()) {
      out.printf(
          "  %s: training stalled for %s (%s)%n",
          recovery.task(),
          HumanReadable.time(Duration.ofMillis(recovery.stalledMillis())),
          recovery.cause());
    }

    out.printf(
        "%nLog loss on %s not seen in training%n", HumanReadable.count(validation.rows(), "row"));
    String row = "  %-30s %.4f%s%n";
    out.printf(
        Locale.ROOT, row, "A constant guess", validation.meanLossOf(training.clickRate()), "");
    String auc = String.format(Locale.ROOT, "   AUC %.4f", measure("auc"));
    out.printf(Locale.ROOT, row, "The trained model", measure("logloss"), auc);
    out.printf(Locale.ROOT, row, "The model that made the clicks", validation.meanTrueLoss(), "");
  }

  private double measure(String name) {
    Map<String, Number> measures =
        Summary.numbersIn(Objects.requireNonNullElse(summary.validation(), Map.of()));
    return measures.getOrDefault(name, Double.NaN).doubleValue();
  }
}
