package io.weft.core.job;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.net.URI;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Notes when a file in the user's cache of shipped files was last needed. YARN refuses a file whose
 * modification time has changed, so the time of use is kept as the modification time of another
 * file beside it.
 */
public final class CacheUse {
  public static final String ENDING = ".used";

  private static final Pattern CACHED_NAME = Pattern.compile("\\p{XDigit}{64}(\\..*)?");

  private CacheUse() {}

  public static boolean isNote(Path path) {
    return path.getName().endsWith(ENDING) && CACHED_NAME.matcher(path.getName()).matches();
  }

  public static void note(FileSystem fs, Path cached) throws IOException {
    Path note = cached.suffix(ENDING);
    try {
      fs.create(note, false).close();
    } catch (IOException exists) {
      fs.setTimes(note, System.currentTimeMillis(), -1);
    }
  }

  /** Keeps a running job's cached files from being evicted, however long it runs. */
  public static void renew(Configuration conf, JobSpec job) throws IOException {
    for (ShippedFile file : Iterables.concat(job.masterFiles(), job.taskFiles())) {
      Path path = new Path(URI.create(file.uri()));
      Path note = path.suffix(ENDING);
      if (file.lasting() && isNote(note) && path.getFileSystem(conf).exists(note)) {
        note(path.getFileSystem(conf), path);
      }
    }
  }
}
