package io.weft.client;

import io.weft.core.job.JobFiles;
import java.io.File;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A jar with a native library, which is not in {@code weft.jar} and goes only to jobs that use it.
 */
final class AddOn {
  static final String BLAS = "weft-blas.jar";
  static final String XGBOOST = "weft-xgboost.jar";

  private AddOn() {}

  /** Looks beside {@code weft.jar}, and in {@code lib} there. */
  static Parcel find(String name, File weftJar, Configuration conf) throws IOException {
    File home = weftJar.getAbsoluteFile().getParentFile();
    File file =
        Stream.of(new File(home, name), new File(home, "lib/" + name))
            .filter(File::isFile)
            .findFirst()
            .orElseThrow(
                () ->
                    CommandException.refused(
                        "This job needs %s, which comes with Weft, in lib. Copy it to %s."
                            .formatted(name, home)));
    return new Parcel(
        name,
        JobFiles.localized(name),
        FileSystem.getLocal(conf).getFileStatus(new Path(file.toURI())),
        false);
  }
}
