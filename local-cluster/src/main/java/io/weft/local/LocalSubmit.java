package io.weft.local;

import io.weft.client.ClientMain;
import io.weft.client.Weft;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.SignalHandler;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/**
 * {@code submit --local}: one job on a cluster that is started for it and ends with it. Main
 * thread.
 */
final class LocalSubmit {
  private static final String FLAG = "--local";

  private LocalSubmit() {}

  static boolean isAskedFor(List<String> words) {
    List<String> own = ownWords(words);
    return own.contains(FLAG)
        && List.of("submit", "predict", "evaluate").contains(own.get(0))
        && !own.contains("--help")
        && !own.contains("-h");
  }

  /** The command line without {@code --local}, as the client takes it. */
  static List<String> withoutFlag(List<String> words) {
    List<String> kept = new ArrayList<>(words);
    ownWords(kept).removeIf(FLAG::equals);
    return kept;
  }

  static ExitCode run(List<String> words, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {
    List<String> args = withoutFlag(words);
    Settings job = ClientMain.check(args, withLocalPaths(new Configuration()), err).orElse(null);
    if (job == null) {
      return ExitCode.REFUSED;
    }
    if (job.get(Options.DETACH)) {
      throw new BadSettingException(
          "--detach cannot go with --local, whose cluster ends with this command. For a cluster"
              + " that stays, run weft cluster.");
    }
    ClusterShape shape = ClusterShape.fitting(job);

    err.println("Starting a local cluster.");
    ClusterFolder folder = ClusterFolder.temporary();
    try (LocalCluster cluster = LocalCluster.start(folder, shape, Map.of())) {
      Configuration conf = cluster.configuration();
      conf.setBoolean(SignalHandler.TEMPORARY_CLUSTER, true);
      conf.set(Options.STAGING_DIR.key(), FileSystem.getDefaultUri(conf) + "/staging");
      conf.set(Options.CACHE_DIR.key(), FileSystem.getDefaultUri(conf) + "/cache");
      ExitCode code =
          ExitCode.of(Weft.run(args.toArray(String[]::new), withLocalPaths(conf), out, err));
      if (code == ExitCode.FAILED || code == ExitCode.CONTACT_LOST) {
        err.println("The containers' logs are kept in " + folder.saveLogs() + ".");
      }
      return code;
    }
  }

  /** A view of the words before {@code --}; the rest belong to the user's program. */
  private static List<String> ownWords(List<String> words) {
    int end = words.indexOf("--");
    return end < 0 ? words : words.subList(0, end);
  }

  private static Configuration withLocalPaths(Configuration conf) {
    FileSystem.setDefaultUri(conf, "file:///");
    return conf;
  }
}
