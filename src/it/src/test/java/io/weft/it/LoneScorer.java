package io.weft.it;

import com.google.common.base.Splitter;
import com.google.common.primitives.Floats;
import io.weft.it.rig.Build;
import io.weft.it.rig.Job;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Weft's scorer as a service would have it: from the built jars, with no Hadoop in sight. */
public final class LoneScorer implements Closeable {
  private final URLClassLoader loader;
  private final Object scorer;

  /** Copies the job's model into the folder, and loads it. */
  public LoneScorer(Job job, File folder, String... addOns)
      throws IOException, ReflectiveOperationException {
    this(fetch(job, folder), addOns);
  }

  public LoneScorer(File folder, String... addOns)
      throws IOException, ReflectiveOperationException {
    List<URL> jars = new ArrayList<>(List.of(Build.WEFT_JAR.toUri().toURL()));
    for (String addOn : addOns) {
      jars.add(Build.WEFT_JAR.resolveSibling("lib/" + addOn).toUri().toURL());
    }
    loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    scorer =
        loader
            .loadClass("io.weft.engine.Scorer")
            .getMethod("load", java.nio.file.Path.class)
            .invoke(null, folder.toPath());
  }

  public double score(Map<String, ?> cells) throws ReflectiveOperationException {
    return valueOf(scorer.getClass().getMethod("score", Map.class).invoke(scorer, cells));
  }

  /** Takes a line of LibSVM. */
  public double score(String line) throws ReflectiveOperationException {
    List<List<String>> pairs =
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(line)
            .skip(1)
            .map(Splitter.on(':')::splitToList)
            .toList();
    long[] indices = pairs.stream().mapToLong(pair -> Long.parseLong(pair.get(0))).toArray();
    float[] values =
        Floats.toArray(pairs.stream().map(pair -> Float.valueOf(pair.get(1))).toList());
    return valueOf(
        scorer
            .getClass()
            .getMethod("score", long[].class, float[].class)
            .invoke(scorer, indices, values));
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private static double valueOf(Object prediction) throws ReflectiveOperationException {
    return (Double) prediction.getClass().getMethod("value").invoke(prediction);
  }

  private static File fetch(Job job, File folder) throws IOException {
    for (FileStatus file : job.cluster().hdfs().listStatus(new Path(job.output(), "model"))) {
      Files.write(
          new File(folder, file.getPath().getName()).toPath(),
          job.read("model/" + file.getPath().getName()));
    }
    return folder;
  }
}
