package io.weft.client.job;

import com.google.common.base.Splitter;
import io.weft.client.cli.CommandException;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.training.TrainingMethod;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A jar with a native library, which is not in {@code weft.jar} and goes only to jobs that use it.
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

  /** Those that a job needs, in the order of its class path. */
  public static List<LocalizedFile> of(CheckedJob job, File weftJar, Consumer<String> warnings)
      throws IOException {
    List<File> jars = new ArrayList<>();
    if (job.kind().jobType().work() == TrainingMethod.BOOSTING
        && job.settings().get(Options.WORKER_GPUS) > 0) {
      find(XGBOOST_CUDA, weftJar)
          .ifPresentOrElse(
              jars::add,
              () ->
                  warnings.accept(
                      "XGBoost computes on the CPU, so the GPUs of --worker-gpus will stand idle. To use them, put %s beside %s; mvn package -Pxgboost-cuda builds it."
                          .formatted(XGBOOST_CUDA, XGBOOST)));
    }
    job.kind().addOn().ifPresent(name -> jars.add(require(name, weftJar)));
    List<LocalizedFile> parcels = new ArrayList<>();
    for (File jar : jars) {
      parcels.add(
          new LocalizedFile(
              jar.getName(),
              JobFiles.localized(jar.getName()),
              FileSystem.getLocal(job.conf()).getFileStatus(new Path(jar.toURI())),
              false));
    }
    return parcels;
  }
}
