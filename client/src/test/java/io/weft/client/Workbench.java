package io.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ticker;
import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.rules.TemporaryFolder;

/** A folder with some input, and a console whose output a test can read. */
final class Workbench extends TemporaryFolder {
  final Configuration conf = new Configuration();
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @Override
  protected void before() throws Throwable {
    super.before();
    write("data/part-0", "1 1:1\n0 2:1\n");
    write("weft.jar", "jar");
    conf.set("weft.staging-dir", path("staging"));
  }

  String path(String name) {
    return file(name).toString();
  }

  File file(String name) {
    return new File(getRoot(), name);
  }

  String write(String name, String text) throws IOException {
    Files.createDirectories(file(name).toPath().getParent());
    return Files.writeString(file(name).toPath(), text).toString();
  }

  String read(String name) throws IOException {
    return Files.readString(file(name).toPath());
  }

  /** The options of a small job, then these. They may replace its model, input or output. */
  String[] job(String... more) {
    return Stream.concat(
            Stream.of(
                "-Dweft.model=logistic",
                "-Dweft.input=" + path("data"),
                "-Dweft.output=" + path("out")),
            Stream.of(more))
        .toArray(String[]::new);
  }

  Invocation invocation(String... more) {
    return Invocation.of(Arguments.parse(Command.SUBMIT, List.of(job(more))), conf);
  }

  int run(String... args) {
    return Weft.run(args, conf, fresh(out), fresh(err));
  }

  int check(String... more) {
    return Weft.check(Lists.asList("submit", job(more)), conf, fresh(err)).isPresent() ? 0 : 2;
  }

  Terminal terminal(Ticker ticker) {
    return new Terminal(fresh(out), fresh(err), false, ticker, Observer.NONE);
  }

  Terminal terminal() {
    return terminal(Ticker.systemTicker());
  }

  String out() {
    return out.toString(UTF_8);
  }

  String err() {
    return err.toString(UTF_8);
  }

  private static PrintStream fresh(ByteArrayOutputStream bytes) {
    bytes.reset();
    return new PrintStream(bytes, true, UTF_8);
  }
}
