package io.weft.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import com.google.common.reflect.ClassPath;
import io.weft.am.web.JobView;
import io.weft.boot.Main;
import io.weft.client.Weft;
import io.weft.client.cli.ExitCode;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Features;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import io.weft.engine.Learners;
import io.weft.engine.Scorer;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.Prediction;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Lists all that users' programs and scripts may be written against, one name a line. */
final class Surface {
  private final SortedSet<String> lines = new TreeSet<>();

  private Surface() {}

  static SortedSet<String> ofThisBuild() throws IOException, NoSuchMethodException {
    Surface surface = new Surface();
    surface.addJava();
    surface.addCommandLine();
    surface.addJson();
    surface.addModels();
    surface.addDefaultBatches();
    surface.addNamesInSource();
    return surface.lines;
  }

  private void addJava() throws IOException, NoSuchMethodException {
    ClassPath.from(Surface.class.getClassLoader())
        .getTopLevelClasses("io.weft.api")
        .forEach(type -> addClass(type.load()));
    Stream.of(Scorer.class, Prediction.class, Main.class).forEach(this::addClass);
    add("java", Weft.class.getMethod("main", String[].class).toGenericString());
    add(
        "java",
        Weft.class
            .getMethod(
                "run", String[].class, Configuration.class, PrintStream.class, PrintStream.class)
            .toGenericString());
  }

  private void addClass(Class<?> type) {
    if (Modifier.isPublic(type.getModifiers())) {
      add("java", type.toGenericString());
      Stream.of(type.getInterfaces())
          .forEach(parent -> add("java", type.getName() + " is " + parent.getName()));
      Stream.of(type.getConstructors()).forEach(member -> add("java", member.toGenericString()));
      Stream.of(type.getDeclaredMethods()).filter(Surface::isPublic).forEach(this::addMethod);
      Stream.of(type.getDeclaredFields())
          .filter(Surface::isPublic)
          .forEach(member -> add("java", member.toGenericString()));
      Stream.of(type.getDeclaredClasses()).forEach(this::addClass);
    }
  }

  /** An abstract method may get a default, and not the other way round. */
  private void addMethod(Method method) {
    add("java", method.toGenericString().replaceFirst("abstract |default |synchronized ", ""));
    if (method.isDefault()) {
      add("java", "default " + method.getDeclaringClass().getName() + "." + method.getName());
    }
  }

  /**
   * A model is saved with only the parameters that were typed, so their defaults are part of the
   * format.
   */
  private void addModels() {
    Shape shape = new Shape(2, 3, 3, 3, 1, 0);
    for (String name :
        listIn("built-in model \\((.*)\\)", () -> Learners.load("?", Map.of(), shape, null))) {
      Model model = Learners.load(name, Map.of(), shape, null);
      add("model", name + " by default " + model.learner().target() + " " + model.tables());
      listIn("[Ii]t takes (.*)\\.", () -> Learners.load(name, Map.of("?", ""), shape, null))
          .forEach(param -> add("model", name + " takes " + param));
    }
  }

  /**
   * A checkpoint's cursors count batches, so the size that they have by default is part of the
   * format.
   */
  private void addDefaultBatches() {
    for (String mode : List.of("async", "sync")) {
      for (int rows : List.of(1000, 100_000, 10_000_000)) {
        LaneRowCounts lane = new LaneRowCounts(0, List.of(rows), List.of(), rows, 0, null, 0);
        for (Features features : List.of(Features.FIRST_RELEASE, Features.AUTO)) {
          Settings settings =
              new Settings(
                  Map.of(Options.MODE.key(), mode, Options.FEATURES.key(), features.toString()));
          Schedule schedule = TrainingMethod.GRADIENT.schedule(settings, List.of(lane, lane), 40);
          String job =
              features == Features.FIRST_RELEASE ? mode : mode + " with --features " + features;
          add(
              "batches",
              "%s, 2 lanes of %s rows: %s".formatted(job, rows, schedule.batchesPerEpoch()));
        }
      }
    }
  }

  /** The names that a refusal offers. */
  private static List<String> listIn(String pattern, Runnable refused) {
    return Splitter.on(", ")
        .splitToStream(matches(pattern, catchThrowable(refused::run).getMessage()).get(0))
        .filter(name -> !name.equals("none"))
        .toList();
  }

  /** From the help texts, which are made from the tables that the parser uses. */
  private void addCommandLine() {
    for (String command : matches("(?m)^  ([a-z-]+)", help("--help"))) {
      add("command", command);
      matches("(?m)(?:^  |^Usage: .*)(--[a-z0-9-]+)", help(command, "--help"))
          .forEach(flag -> add("command", command + " " + flag));
    }
    for (Option<?> option : Options.ALL) {
      add("key", option.key());
    }
    for (Option<?> option :
        List.of(
            Options.FRAMEWORK,
            Options.FORMAT,
            Options.MODE,
            Options.OPTIMIZER,
            Options.CHECKPOINT_WRITERS)) {
      String refusal = catchThrowable(() -> option.parser().apply("?")).getMessage();
      Splitter.on(" or ")
          .split(refusal)
          .forEach(choice -> add("choice", option.flag() + " " + choice));
    }
    Stream.of(ExitCode.values()).forEach(code -> add("exit", code.number() + " " + code));
    JobFiles.RESULTS.forEach(name -> add("output", name));
  }

  private void addJson() {
    addFields("status ", JobStatus.class);
    addFields("summary ", Summary.class);
    addFields("event ", JobEvent.class);
    addFields("api/job ", JobView.class);
    addFields("model.json ", ModelCard.class);
  }

  private void addFields(String path, Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      addFields(
          path + (generic.getRawType() == Map.class ? ".*" : "[]"),
          arguments[arguments.length - 1]);
    } else if (!path.endsWith(" ") && (type == JobStatus.class || type == Summary.class)) {
      add("json", path + " " + ((Class<?>) type).getSimpleName());
    } else if (type instanceof Class<?> plain && plain.isRecord()) {
      for (RecordComponent component : plain.getRecordComponents()) {
        addFields(path + "." + component.getName(), component.getGenericType());
      }
    } else if (type instanceof Class<?> plain && plain.isEnum()) {
      Stream.of(plain.getEnumConstants()).forEach(value -> add("json", path + " = " + value));
    } else {
      add(
          "json",
          path
              + " "
              + (type == String.class ? "text" : type == boolean.class ? "boolean" : "number"));
    }
  }

  /** Those that exist only as text. */
  private void addNamesInSource() throws IOException {
    addMatches(
        "variable",
        "container/src/main/java/io/weft/container/program/ProcessEnvironment.java",
        "\"(WEFT_(?!INPUT_SOCKET|REPORT_DIR)[A-Z_]+)\"");
    addMatches("route", "am/src/main/java/io/weft/am/web/Routes.java", "case \"(/[^\"]*)\"");
    addMatches(
        "metric",
        "am/src/main/java/io/weft/am/web/Prometheus.java",
        "out\\.gauges?\\(\\s*\"(\\w+)\"");
    addMatches(
        "measure",
        "am/src/main/java/io/weft/am/coordinator/metrics/ValidationMetrics.java",
        "figures(?:, |\\.put\\(\\s*)\"(\\w+)\"");

    addMatches(
        "oozie",
        "client/src/main/java/io/weft/client/cli/OozieAction.java",
        "output\\.put\\(\"(\\w+)\"");
    addMatches(
        "cluster",
        "local-cluster/src/main/java/io/weft/local/ClusterCommand.java",
        "(?m)^ +(--[a-z-]+)");
    addMatches(
        "python",
        "container/src/main/resources/io/weft/container/program/weft.py",
        "(?m)^(?:    )?def"
            + " ((?:report|set_total_steps|checkpoint|restored|splits|open|lines)\\(.*):$");
    addMatches(
        "python Split",
        "container/src/main/resources/io/weft/container/program/weft.py",
        "(?m)^    ([a-z]+: \\w+)$");
    addMatches("airflow", "integrations/airflow/weft_airflow/__init__.py", ":param (\\w+):");
  }

  private void addMatches(String kind, String file, String pattern) throws IOException {
    List<String> names = matches(pattern, Files.readString(Path.of("..", file)));
    assertThat(names).as(kind).isNotEmpty();
    names.forEach(name -> add(kind, name));
  }

  private void add(String kind, String name) {
    lines.add(kind + " " + name);
  }

  private static boolean isPublic(Member member) {
    return Modifier.isPublic(member.getModifiers()) && !member.isSynthetic();
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String help(String... words) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Weft.run(
        words,
        new Configuration(false),
        new PrintStream(text, true, UTF_8),
        new PrintStream(OutputStream.nullOutputStream()));
    return text.toString(UTF_8);
  }
}
