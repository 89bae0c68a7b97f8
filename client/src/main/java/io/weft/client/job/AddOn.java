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
   * Only XGBoost's library, built for CUDA. It is large, so it is there only if someone built it.
   */
  public static final String XGBOOST_CUDA = "weft-xgboost-cuda.jar";

  private AddOn() {}

  /**
   * Looks beside {@code weft.jar}, in {@code lib} there, and on the class path: in a container, as
   * of Oozie's launcher, each jar is a link to a folder of its own.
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
