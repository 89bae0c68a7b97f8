package io.weft.bench;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The programs that Weft is measured against. */
final class Peers {
  private Peers() {}

  /** The command for one of the scripts in {@code bench/peers}. */
  static List<Object> script(String environment, String name, Object... arguments) {
    return python(
        environment, Lists.asList(Build.HOME.resolve("bench/peers").resolve(name), arguments));
  }

  static List<Object> python(String environment, List<?> arguments) {
    return ImmutableList.builder()
        .add(Build.installed(environment).resolve("bin/python"))
        .addAll(arguments)
        .build();
  }

  /** Runs a command to its end, however long that takes. It must succeed. */
  static Result run(Path folder, Map<String, String> environment, List<?> command) {
    try (Child child = new Child(folder, environment, command)) {
      child.handle().onExit().join();
      return child.result().expect(0);
    }
  }

  /** The numbers in the last line that a script printed. */
  static double[] numbers(Result result) {
    return Splitter.on(' ')
        .splitToStream(result.out().lines().reduce((earlier, later) -> later).orElseThrow())
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  /** Steps a second, with a scheduler, a server and a worker. */
  static double mxnet(Path folder, int floats, Duration window) {
    List<Object> command = script("xgboost", "kvstore_speed.py", floats, window.toMillis() / 1e3);
    try (Child scheduler = new Child(folder, mxnetRole("scheduler"), command);
        Child server = new Child(folder, mxnetRole("server"), command)) {
      double steps = numbers(run(folder, mxnetRole("worker"), command))[0];
      scheduler.result();
      server.result();
      return steps;
    }
  }

  private static Map<String, String> mxnetRole(String role) {
    return Map.of(
        "DMLC_ROLE",
        role,
        "DMLC_PS_ROOT_URI",
        "127.0.0.1",
        "DMLC_PS_ROOT_PORT",
        "29500",
        "DMLC_NODE_HOST",
        "127.0.0.1",
        "DMLC_NUM_SERVER",
        "1",
        "DMLC_NUM_WORKER",
        "1",
        "LD_LIBRARY_PATH",
        Build.installed("mxnet").toString());
  }
}
