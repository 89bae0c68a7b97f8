package io.weft.client;

import com.google.common.primitives.Ints;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * A job that has passed every check that needs no YARN.
 *
 * @param settings with the folders fully qualified and {@code --lanes} set
 */
record Job(
    Invocation invocation,
    Settings settings,
    JobFolders folders,
    Input input,
    Input validation,
    Shipment shipment) {
  private static final int USUAL_LANES = 16;
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** Reads the file systems, and changes nothing. */
  static Job check(Invocation invocation, Consumer<String> warnings) throws IOException {
    Settings settings = invocation.settings();
    checkOptions(settings);
    Shipment shipment = Shipment.of(invocation);
    ModelCheck.run(invocation, shipment, warnings);

    JobFolders folders = JobFolders.of(invocation);
    int lanes = lanes(settings, folders);
    Input input = Input.list(invocation, Options.INPUT_PATHS, lanes);
    Input validation = Input.list(invocation, Options.VALIDATION, lanes);
    folders.checkOutside(input);
    folders.checkOutside(validation);
    Settings complete =
        settings
            .with(Options.OUTPUT, folders.output().toString())
            .with(Options.CHECKPOINT_DIR, folders.checkpoints().toString())
            .with(Options.LANES, Integer.toString(lanes));
    return new Job(invocation, complete, folders, input, validation, shipment);
  }

  Configuration conf() {
    return invocation.conf();
  }

  /** What a checkpoint must agree on to be this job's. */
  Map<String, String> fingerprint() {
    Map<String, String> print = new TreeMap<>(settings.fingerprint());
    print.put(Options.INPUT_PATHS.flag(), input.fingerprint());
    print.put(Options.VALIDATION.flag(), validation.fingerprint());
    return print;
  }

  /** What the folders are marked with. */
  Map<String, String> folderFingerprint() {
    Map<String, String> print = new TreeMap<>(fingerprint());
    print.put(Options.EPOCHS.flag(), settings.get(Options.EPOCHS).toString());
    return print;
  }

  private static void checkOptions(Settings settings) {
    List<String> missing =
        Stream.<Option<?>>of(Options.MODEL, Options.INPUT_PATHS, Options.OUTPUT)
            .filter(option -> settings.find(option).filter(v -> !List.of().equals(v)).isEmpty())
            .map(Option::flag)
            .toList();
    if (!missing.isEmpty()) {
      throw new BadSettingException(
          "%s %s required. See weft submit --help."
              .formatted(String.join(" and ", missing), missing.size() == 1 ? "is" : "are"));
    }
    if (settings.get(Options.QUORUM) < 1 && settings.get(Options.MODE) != Mode.SYNC) {
      throw new BadSettingException(
          "--quorum %s has no meaning in async mode. Add --mode sync, or leave --quorum out."
              .formatted(settings.get(Options.QUORUM)));
    }
    for (String name : settings.pairs(Options.ENV).keySet()) {
      if (!VARIABLE.matcher(name).matches()) {
        throw new BadSettingException(
            "--env \"%s\" is not a variable's name. Use letters, digits and _, with no digit first."
                .formatted(name));
      }
    }
  }

  private static int lanes(Settings settings, JobFolders folders) throws IOException {
    int workers = settings.get(Options.WORKERS).max();
    Optional<Integer> given = settings.find(Options.LANES);
    Optional<Integer> earlier =
        given.isPresent() || settings.get(Options.OVERWRITE)
            ? Optional.empty()
            : folders.owners().values().stream()
                .map(owner -> owner.fingerprint().getOrDefault(Options.LANES.flag(), ""))
                .flatMap(text -> Stream.ofNullable(Ints.tryParse(text)))
                .findFirst();
    int lanes = given.or(() -> earlier).orElse(Math.max(USUAL_LANES, workers));
    if (workers > lanes) {
      throw new BadSettingException(
          given.isPresent()
              ? "--workers goes up to %d, but --lanes is %d, and each worker needs a lane. Raise --lanes or lower --workers."
                  .formatted(workers, lanes)
              : "--workers goes up to %d, but the earlier job in these folders has %d lanes, and each worker needs a lane. Lower --workers, or start afresh with --overwrite."
                  .formatted(workers, lanes));
    }
    return lanes;
  }
}
