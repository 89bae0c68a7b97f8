package io.weft.data.file;

import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODECS_KEY;

import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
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
  /** Makes a stream of text from one of compressed bytes. */
  interface Decoder {
    InputStream open(InputStream compressed) throws IOException;
  }

  /**
   * An absent class cannot be asked for its suffix, so a class {@code FooCodec} is assumed to have
   * {@code .foo}. These are the exceptions.
   */
  private static final Map<String, String> IRREGULAR_SUFFIXES =
      Map.of(
          "brotli", ".br",
          "fourmc", ".4mc",
          "fourmz", ".4mz");

  /**
   * Decoders in pure Java, by suffix. Hadoop's own need a native library or a further jar for
   * these, which many machines lack.
   */
  private static final Map<String, Decoder> PURE_JAVA =
      Map.of(
          ".zst", in -> new ZstdInputStream(new ZstdFrames(in)),
          ".zstd", in -> new ZstdInputStream(new ZstdFrames(in)),
          ".snappy", in -> new HadoopBlockStream(in, new SnappyDecompressor()),
          ".lz4", in -> new HadoopBlockStream(in, new Lz4Decompressor()),
          ".lzo", LzopMembers::new,
          ".lzo_deflate", in -> new HadoopBlockStream(in, new LzoDecompressor()));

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

  /** The decoder in pure Java for a file's suffix, if there is one. */
  static @Nullable Decoder pureJava(Path file) {
    return PURE_JAVA.get(suffixOf(file));
  }

  /** Throws if the file's codec is absent. */
  boolean isCompressed(Path file) throws BadInputException {
    return PURE_JAVA.containsKey(suffixOf(file)) || of(file) != null;
  }

  /** The codec of a file's suffix, or null for a plain file. Throws if that codec is absent. */
  @Nullable CompressionCodec of(Path file) throws BadInputException {
    CompressionCodec codec = present.getCodec(file);
    String absent = absentBySuffix.get(suffixOf(file));
    if (codec == null && absent != null) {
      throw new BadInputException(
          "%s needs the codec %s, which %s names and this machine cannot load. Add its jar to HADOOP_CLASSPATH for the client and to yarn.application.classpath for the nodes, or store the file plain or as gzip."
              .formatted(file, absent, IO_COMPRESSION_CODECS_KEY));
    }
    return codec;
  }

  private static String suffixOf(Path file) {
    String name = file.getName().toLowerCase(Locale.ROOT);
    return name.substring(Math.max(0, name.lastIndexOf('.')));
  }

  private static String suffixOf(String className) {
    String name = className.replaceAll(".*\\.|Codec$", "").toLowerCase(Locale.ROOT);
    return IRREGULAR_SUFFIXES.getOrDefault(name, "." + name);
  }
}
