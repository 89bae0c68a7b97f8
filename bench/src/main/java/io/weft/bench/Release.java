package io.weft.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A build of Weft, and the two ways in which users run it. */
record Release(String name, Path script, Path jar) {
  static final Release CURRENT = new Release("current", Build.SCRIPT, Build.WEFT_JAR);

  /** How a command is started. */
  enum Way {
    SCRIPT("bin/weft"),
    RUN_JAR("RunJar");

    final String label;

    Way(String label) {
      this.label = label;
    }
  }

  /** One that {@code src/it/environments.sh} has built. */
  static Release earlier(String version) {
    Path jar = Build.releaseJar(version);
    return new Release(version, jar.resolveSibling("bin/weft"), jar);
  }

  Child start(
      Way way, Path folder, Path conf, Map<String, String> environment, List<String> words) {
    if (way == Way.RUN_JAR) {
      return Platform.BUILT.yarnJar(folder, conf, jar, environment, words);
    }
    return new Child(
        folder,
        ImmutableMap.<String, String>builder()
            .putAll(environment)
            .put("HADOOP_CONF_DIR", conf.toString())
            .buildOrThrow(),
        ImmutableList.builder().add(script).addAll(words).build());
  }
}
