package io.weft.client.cli;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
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
 * What a command runs with, once every source of settings has been laid over the one before.
 *
 * @param jobConf Hadoop's settings as the job's containers get them
 * @param conf Hadoop's settings for this process, which gives up on a server sooner
 */
public record ClientConfig(Settings settings, Configuration jobConf, Configuration conf) {

  /** Throws {@link BadSettingException} for a file, key or value that cannot be used. */
  public static ClientConfig of(Arguments arguments, Configuration base) {
    Configuration merged = copy(base);
    URL site = base.getResource(HadoopSetup.SITE_FILE);
    if (site != null) {
      entries(only(site), site.toString()).forEach(merged::setIfUnset);
    }
    URL mapReduce = base.getResource(HadoopSetup.MAPREDUCE_FILE);
    if (mapReduce != null) {
      Maps.filterKeys(
              entries(only(mapReduce), mapReduce.toString()), HadoopNativePath.KEYS::contains)
          .forEach(merged::setIfUnset);
    }
    Map<String, String> definitions = arguments.definitions();
    Map<String, String> overrides = new LinkedHashMap<>();
    arguments.confFile().ifPresent(file -> overrides.putAll(read(file)));
    overrides.putAll(definitions);
    overrides.forEach(merged::set);

    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<String, String> entry : merged) {
      String key = entry.getKey();
      if (key.startsWith(Settings.PREFIX)) {
        checkKnown(key);
        // Only a value from an XML file has its ${variables} expanded.
        String typed = definitions.get(key);
        values.put(key, typed != null ? typed : merged.get(key));
      }
    }
    values.putAll(arguments.flags());
    return new ClientConfig(
        new Settings(values), merged, HadoopSetup.impatient(merged, overrides.keySet()));
  }

  public ClientConfig with(Settings other) {
    return new ClientConfig(other, jobConf, conf);
  }

  /** A path as the user typed it, made absolute on its file system. */
  public Path qualify(String what, String text) {
    try {
      Path path = new Path(text);
      return path.getFileSystem(conf).makeQualified(path);
    } catch (IOException | RuntimeException | LinkageError e) {
      throw new BadSettingException(
          "%s %s cannot be used: %s"
              .formatted(
                  what,
                  text,
                  ErrorMessages.missingFileSystem(e)
                      .orElse(ErrorMessages.brief(e) + ". Check the path's scheme and host.")));
    }
  }

  /** The same for an option whose relative path is under the user's home. */
  public Path underHome(Option<String> option) throws IOException {
    String text = settings.get(option);
    Path qualified = qualify(option.flag(), text);
    Path given = new Path(text);
    return given.isAbsolute()
        ? qualified
        : new Path(qualified.getFileSystem(conf).getHomeDirectory(), given);
  }

  private static Configuration copy(Configuration base) {
    // Hadoop parses its files on first use, and this names the one that is broken.
    entries(base, "A file of Hadoop's configuration");
    return new YarnConfiguration(base);
  }

  private static Map<String, String> read(String name) {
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

  private static Configuration only(URL file) {
    Configuration conf = new Configuration(false);
    conf.addResource(file);
    return conf;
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
      List<String> keys = Options.ALL.stream().map(Help::keyOf).toList();
      throw new BadSettingException(
          "Unknown key %s. Did you mean %s?"
              .formatted(key, SpellingSuggestions.nearest(key, keys)));
    }
  }
}
