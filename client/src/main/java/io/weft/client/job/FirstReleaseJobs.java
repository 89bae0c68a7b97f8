package io.weft.client.job;

import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.StoredSummary;
import io.weft.client.folders.JobFolders;
import io.weft.core.settings.Features;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;

/**
 * Lets a training job that release 0.1.0 began go on as that release had it. Its defaults were
 * others, and its checkpoints do not hold its encoding, which must be worked out the same again.
 */
final class FirstReleaseJobs {
  /** The options whose defaults have changed since. */
  private static final List<Option<?>> RECORDED =
      List.of(
          Options.MODE,
          Options.EPOCHS,
          Options.BATCH_SIZE,
          Options.OPTIMIZER,
          Options.LEARNING_RATE,
          Options.L1,
          Options.L2);

  private FirstReleaseJobs() {}

  /** A training job's stored fingerprint, with what that release left unsaid. */
  static Map<String, String> upgrade(Map<String, String> stored) {
    Map<String, String> upgraded = new TreeMap<>(stored);
    upgraded.putIfAbsent(Options.FEATURES.flag(), Features.FIRST_RELEASE.toString());
    return upgraded;
  }

  /** The settings, with those of such a job in the folders wherever the user gave none. */
  static Settings adopt(Settings given, JobFolders folders, Configuration conf) throws IOException {
    Optional<FolderOwner> earlier =
        folders.owners().values().stream()
            .filter(
                owner ->
                    Features.FIRST_RELEASE
                        .toString()
                        .equals(upgrade(owner.fingerprint()).get(Options.FEATURES.flag())))
            .findFirst();
    if (given.get(Options.OVERWRITE)
        || given.has(Options.FEATURES)
        || earlier.isEmpty()
        || hasLeftNothing(earlier.get(), folders, conf)) {
      return given;
    }
    Settings settings = given.with(Options.FEATURES, Features.FIRST_RELEASE.toString());
    for (Option<?> option : RECORDED) {
      String recorded =
          earlier.get().fingerprint().getOrDefault(option.flag(), Settings.THE_DEFAULT);
      if (!given.has(option) && !recorded.equals(Settings.THE_DEFAULT)) {
        settings = settings.with(option, recorded);
      }
    }
    return settings;
  }

  /** Whether the job has ended without a result or a checkpoint, so that this one starts afresh. */
  private static boolean hasLeftNothing(FolderOwner owner, JobFolders folders, Configuration conf)
      throws IOException {
    return folders.checkpointsAfter(0).isEmpty()
        && StoredSummary.find(conf, folders.output(), owner.application())
            .filter(found -> found.summary().state() != JobState.SUCCEEDED)
            .isPresent();
  }
}
