package io.weft.client;

import io.weft.engine.boost.BoostedTrees;
import io.weft.models.Model;
import java.io.File;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A jar with a native library, which is not in {@code weft.jar} and goes only to jobs that use it.
 */
final class AddOn {
  private AddOn() {}

  /** Looks beside {@code weft.jar}, and in {@code lib} there. */
  static Optional<File> find(String model, File weftJar) {
    String name =
        model.equals(BoostedTrees.NAME)
            ? "weft-xgboost.jar"
            : Model.needsBlas(model) ? "weft-blas.jar" : null;
    if (name == null) {
      return Optional.empty();
    }
    File home = weftJar.getAbsoluteFile().getParentFile();
    return Optional.of(
        Stream.of(new File(home, name), new File(home, "lib/" + name))
            .filter(File::isFile)
            .findFirst()
            .orElseThrow(
                () ->
                    CommandException.refused(
                        "--model %s needs %s, which comes with Weft, in lib. Copy it to %s."
                            .formatted(model, name, home))));
  }
}
