package io.weft.client.cli;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import io.weft.checkpoint.Folders;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.HadoopNativePath;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * What a command runs with: Weft's settings and Hadoop's. Each source overrides those before it:
 * {@code weft-site.xml} on the class path, Hadoop's configuration, {@code --conf}, {@code -D}, and
 * flags.
 *
 * @param jobConf Hadoop's settings as the job's containers get them
 * @param conf Hadoop's settings for this process, which gives up on a server sooner
 */
public record ClientConfig(Settings settings, Configuration jobConf, Configuration conf) {
  /** Throws {@link BadSettingException} for a file, key or value that cannot be used. */
  public static ClientConfig of(Arguments arguments, Configuration base) {
    // Hadoop parses its files on first use. Reading them now turns a broken one into a message that
    // names it.
    entries(base, "A file of Hadoop's configuration");
    Configuration merged = new YarnConfiguration(base);
    readResource(base, HadoopSetup.SITE_FILE).forEach(merged::setIfUnset);
    Maps.filterKeys(readResource(base, HadoopSetup.MAPREDUCE_FILE), HadoopNativePath.KEYS::contains)
        .forEach(merged::setIfUnset);
    Map<String, String> definitions = arguments.definitions();
    Map<String, String> overrides = new LinkedHashMap<>();
    arguments.value(Arguments.CONF).ifPresent(file -> overrides.putAll(readFile(file)));
    overrides.putAll(definitions);
    overrides.forEach(merged::set);

    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<String, String> entry : merged) {
      String key = entry.getKey();
      if (key.startsWith(Settings.PREFIX)) {
        checkKnown(key);
        // Only a value from an XML file has its ${variables} expanded.
        values.put(key, definitions.containsKey(key) ? definitions.get(key) : merged.get(key));
      }
    }
    values.putAll(arguments.flags());
    Configuration own = HadoopSetup.withFewRetries(merged, overrides.keySet());
    return new ClientConfig(new Settings(values), merged, own);
  }

  public ClientConfig with(Settings other) {
    return new ClientConfig(other, jobConf, conf);
  }

  /**
   * A path as the user typed it, made absolute on its file system. An error message calls the path
   * {@code what}.
   */
  public Path qualify(String what, String text) {
    try {
      Path path = new Path(text);
      return path.getFileSystem(conf).makeQualified(path);
    } catch (IOException | RuntimeException | LinkageError e) {
      String why =
          ErrorMessages.missingFileSystem(e)
              .orElse(Diagnostics.brief(e) + ". Check the path's scheme and host.");
      throw new BadSettingException("%s %s cannot be used: %s".formatted(what, text, why));
    }
  }

  /** The path that an option names, made absolute as by {@link #qualify}. */
  public Path path(Option<String> option) {
    return qualify(option.flag(), settings.get(option));
  }

  /**
   * The folder that an option names, resolved to the file system on which it really lies. A
   * relative path is taken to be under the user's home.
   */
  public Path folderUnderHome(Option<String> option) throws IOException {
    Path qualified = path(option);
    Path given = new Path(settings.get(option));
    return Folders.resolve(
        conf,
        given.isAbsolute()
            ? qualified
            : new Path(qualified.getFileSystem(conf).getHomeDirectory(), given));
  }

  private static Map<String, String> readFile(String name) {
    File file = new File(name);
    if (!file.isFile() || !file.canRead()) {
      throw new BadSettingException(
          "--conf %s is not a local file that you can read. To set one key, use -D key=value."
              .formatted(name));
    }
    Configuration conf = new Configuration(false);
    conf.addResource(new Path(file.toURI()));
    return entries(conf, "--conf " + name);
  }

  /** The settings in an XML file on the class path. Empty if there is no such file. */
  private static Map<String, String> readResource(Configuration base, String name) {
    Configuration conf = new Configuration(false);
    URL file = base.getResource(name);
    if (file != null) {
      conf.addResource(file);
    }
    return entries(conf, String.valueOf(file));
  }

  private static Map<String, String> entries(Configuration conf, String source) {
    Map<String, String> entries = new HashMap<>();
    try {
      conf.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    } catch (RuntimeException e) {
      throw new BadSettingException(
          "%s cannot be read as Hadoop XML: %s"
              .formatted(source, Throwables.getRootCause(e).getMessage()));
    }
    return entries;
  }

  private static void checkKnown(String key) {
    if (Settings.optionOf(key).isEmpty()) {
      List<String> keys =
          Options.ALL.stream()
              .map(row -> row.takesPairs() ? row.key() + ".NAME" : row.key())
              .toList();
      throw new BadSettingException(
          "Unknown key %s. Did you mean %s?"
              .formatted(key, SpellingSuggestions.nearest(key, keys)));
    }
  }
}
