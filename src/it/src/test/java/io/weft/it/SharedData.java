package io.weft.it;

import static org.junit.Assume.assumeTrue;

import io.weft.it.rig.Build;
import java.nio.file.Files;
import java.nio.file.Path;

/** The public data sets, which are not part of the project. A test that lacks them is skipped. */
public final class SharedData {
  private SharedData() {}

  public static Path file(String name) {
    Path file = Build.HOME.resolveSibling("shared/data").resolve(name);
    assumeTrue("Skipped: " + file + " is absent", Files.exists(file));
    return file;
  }
}
