package io.weft.data.file;

import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODECS_KEY;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The compression codecs of this process. Hadoop's own factory fails as a whole if {@code
 * io.compression.codecs} names a class that is absent. Here an absent codec fails only the files
 * that have its suffix. For one thread.
 */
final class Codecs {
  /**
   * An absent class cannot be asked for its suffix, so a class {@code FooCodec} is assumed to have
   * {@code .foo}. These are the exceptions.
   */
  private static final Map<String, String> IRREGULAR_SUFFIXES =
      Map.of(
          "lzop", ".lzo",
          "lzo", ".lzo_deflate",
          "brotli", ".br",
          "fourmc", ".4mc",
          "fourmz", ".4mz",
          "zstandard", ".zst");

  private final CompressionCodecFactory present;
  private final Map<String, String> absentBySuffix = new HashMap<>();

  Codecs(Configuration conf) {
    List<String> loadable = new ArrayList<>();
    for (String name : conf.getTrimmedStringCollection(IO_COMPRESSION_CODECS_KEY)) {
      try {
        ReflectionUtils.newInstance(
            conf.getClassByName(name).asSubclass(CompressionCodec.class), conf);
        loadable.add(name);
      } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
        absentBySuffix.put(suffixOf(name), name);
      }
    }
    Configuration usable = conf;
    if (!absentBySuffix.isEmpty()) {
      usable = new Configuration(conf);
      usable.set(IO_COMPRESSION_CODECS_KEY, String.join(",", loadable));
    }
    present = new CompressionCodecFactory(usable);
  }

  /** The codec of a file's suffix, or null for a plain file. Throws if that codec is absent. */
  @Nullable CompressionCodec of(Path file) throws BadInputException {
    CompressionCodec codec = present.getCodec(file);
    String name = file.getName().toLowerCase(Locale.ROOT);
    String absent = absentBySuffix.get(name.substring(Math.max(0, name.lastIndexOf('.'))));
    if (codec == null && absent != null) {
      throw new BadInputException(
          "%s needs the codec %s, which %s names and this machine cannot load. Add its jar to HADOOP_CLASSPATH for the client and to yarn.application.classpath for the nodes, or store the file plain or as gzip."
              .formatted(file, absent, IO_COMPRESSION_CODECS_KEY));
    }
    return codec;
  }

  private static String suffixOf(String className) {
    String name = className.replaceAll(".*\\.|Codec$", "").toLowerCase(Locale.ROOT);
    return IRREGULAR_SUFFIXES.getOrDefault(name, "." + name);
  }
}
