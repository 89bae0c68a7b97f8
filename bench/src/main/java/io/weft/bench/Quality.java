package io.weft.bench;

import com.google.common.base.Splitter;
import io.weft.it.rig.Build;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Each built-in model's loss on the public data sets with no option but the label, beside Vowpal
 * Wabbit's and scikit-learn's. The sets are in the folder {@code WEFT_DATA}.
 */
final class Quality {
  private Quality() {}

  static void run(Path folder) throws IOException {
    Path data =
        Build.HOME.resolve(System.getenv().getOrDefault("WEFT_DATA", "../shared/data")).normalize();
    ResultTable results = new ResultTable();
    for (String line :
        Peers.run(folder, Map.of(), Peers.script("peers", "quality.py", data, folder))
            .out()
            .lines()
            .toList()) {
      List<String> words = Splitter.on('\t').splitToList(line);
      results.add(words.get(0), Double.parseDouble(words.get(1)));
    }
    String day = data.toUri() + "warehouse/parquet/dt=2026-01-0";
    Map<String, Submission> sets = new LinkedHashMap<>();
    sets.put("warehouse", of(day + "[1-4]", day + "5").with("--label clicked --weight w"));
    sets.put(
        "adult",
        of(folder.toUri() + "adult-train", folder.toUri() + "adult-test")
            .with("--format csv --label 15")
            .withSwitch("--no-header"));
    sets.put(
        "avazu",
        of(folder.toUri() + "avazu-train.csv", folder.toUri() + "avazu-test.csv")
            .with("--label click"));
    sets.put("a9a", of(data.toUri() + "a9a/a9a", data.toUri() + "a9a/a9a.t"));
    Submission california =
        of(folder.toUri() + "california-train.csv", folder.toUri() + "california-test.csv")
            .with("--label median_house_value");
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      for (Map.Entry<String, Submission> set : sets.entrySet()) {
        for (String model : List.of("logistic", "fm", "deepfm", "xgboost")) {
          TimedJob job =
              TimedJob.run(folder, mini.cluster(), set.getValue().with("--model", model));
          results.add(set.getKey() + ": " + model, job.summary().measure("logloss"));
          results.add(set.getKey() + ": " + model + "'s seconds", job.seconds());
        }
      }
      for (String model :
          List.of(
              "linear",
              "fm --param task=regression",
              "deepfm --param task=regression",
              "xgboost --param objective=reg:squarederror")) {
        results.add(
            "california: " + model,
            TimedJob.run(folder, mini.cluster(), california.with("--model " + model))
                .summary()
                .measure("rmse"));
      }
    }
    results.print();
  }

  private static Submission of(String training, String validation) {
    return Submission.of(training, "out").with("--validation", validation);
  }
}
