package io.weft.client.job;

import com.google.common.base.Splitter;
import io.weft.client.cli.CommandException;
import java.io.File;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The jars with native libraries. They lie beside {@code weft.jar} and not in it, and are shipped
 * only with the jobs that use them.
 */
public final class AddOn {
  public static final String BLAS = "weft-blas.jar";
  public static final String XGBOOST = "weft-xgboost.jar";

  /**
   * Holds nothing but XGBoost's native library, built for CUDA. It is large, so it exists only if
   * someone has built it.
   */
  public static final String XGBOOST_CUDA = "weft-xgboost-cuda.jar";

  private AddOn() {}

  /**
   * Looks for a jar beside {@code weft.jar}, in the folder {@code lib} there, and on the class
   * path. The class path is needed in a container, such as that of Oozie's launcher, where each jar
   * really lies in a folder of its own.
   */
  static Optional<File> find(String name, File weftJar) {
    File home = weftJar.getAbsoluteFile().getParentFile();
    return Stream.concat(
            Stream.of(new File(home, name), new File(home, "lib/" + name)),
            Splitter.on(File.pathSeparator)
                .splitToStream(System.getProperty("java.class.path"))
                .map(File::new))
        .filter(file -> file.getName().equals(name) && file.isFile())
        .findFirst();
  }

  public static File require(String name, File weftJar) {
    return find(name, weftJar)
        .orElseThrow(
            () ->
                CommandException.refused(
                    "This needs %s, which comes with Weft, in lib. Copy it to %s."
                        .formatted(name, weftJar.getAbsoluteFile().getParent())));
  }
}
