package io.weft.it.hosts;

import io.weft.it.rig.Child;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the commands that build the rig, as root. Their output goes into a folder. */
record Commands(Path folder) {
  /** Runs a shell script to its end, which must be a success. The arguments are $1 and so on. */
  String run(String script, Object... arguments) {
    try (Child shell = start(script, arguments)) {
      return shell.result().expect(0).out();
    }
  }

  Child start(String script, Object... arguments) {
    List<Object> words = new ArrayList<>(List.of("bash", "-euc", script, "bash"));
    words.addAll(List.of(arguments));
    return new Child(folder, Map.of(), words);
  }
}
