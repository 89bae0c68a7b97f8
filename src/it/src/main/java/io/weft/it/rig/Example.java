package io.weft.it.rig;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.annotations.SerializedName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One of the programs under {@code examples}. */
public record Example(String framework, Object python) {
  /** What an example leaves in {@code metrics.json}. */
  public record Metrics(int steps, double loss, @SerializedName("resumed_at") int resumedAt) {
    public static Metrics of(Job job) {
      // An example with a --checkpoint-folder leaves it in there.
      String file = job.has("model/out") ? "model/out/metrics.json" : "model/metrics.json";
      JsonObject metrics = JsonParser.parseString(job.text(file)).getAsJsonObject();
      // An absent member would read as 0, which passes for a very low loss.
      if (!metrics.keySet().containsAll(List.of("steps", "loss", "resumed_at"))) {
        throw new AssertionError("metrics.json is incomplete: " + metrics);
      }
      return new Gson().fromJson(metrics, Metrics.class);
    }
  }

  /** With the Python of an installed environment, which every node of a local cluster can see. */
  public static Example in(String environment, String framework) {
    return new Example(framework, Build.installed(environment).resolve("bin/python"));
  }

  public Path script() {
    return Build.HOME.resolve("examples").resolve(framework).resolve("train.py");
  }

  public Submission submission(Object output, Object... arguments) {
    try (Stream<Path> files = Files.list(script().getParent())) {
      return Submission.program(
              output, Stream.concat(Stream.of(python, "train.py"), Stream.of(arguments)).toArray())
          .with("--framework", framework)
          .with(
              "--files",
              files
                  .map(Path::toString)
                  .filter(name -> name.endsWith(".py"))
                  .collect(Collectors.joining(",")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
