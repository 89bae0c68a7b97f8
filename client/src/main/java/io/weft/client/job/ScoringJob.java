package io.weft.client.job;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.JobFolders;
import io.weft.client.model.ModelFolder;
import io.weft.core.HumanReadable;
import io.weft.core.job.MemoryBudget;
import io.weft.core.settings.Options;
import io.weft.core.training.TrainingMethod;
import io.weft.data.format.ReadOptions;
import io.weft.engine.model.ModelCard;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What {@code predict} and {@code evaluate} share: they use saved models, and write no checkpoint.
 * Each worker maps the models into its memory if they fit, and otherwise servers hold them.
 */
abstract sealed class ScoringJob extends ModelJob permits PredictionJob, EvaluationJob {
  /** What a server's index takes for each key, at most. */
  private static final int INDEX_BYTES = 21;

  /**
   * The share of a server's room that is planned for. Servers' shares of the keys differ a little.
   */
  private static final double FILLED = 0.9;

  final ModelFolder saved;

  ScoringJob(ClientConfig config, Command command, Consumer<String> warnings) throws IOException {
    super(
        require(config, command, Options.MODEL_DIR, Options.INPUT_PATHS, Options.OUTPUT),
        JobFolders.withoutCheckpoints(config),
        warnings);
    update(settings().without(Options.VALIDATION).without(Options.MIN_COUNT));
    saved = adoptSavedModel(Options.MODEL_DIR);
  }

  /**
   * Decides where the models are held, and sets {@code --servers}. Returns those that the servers
   * hold.
   */
  final List<ModelFolder> place(List<ModelFolder> models) {
    // YARN counts what a worker maps as its memory.
    long room = (long) get(Options.WORKER_MEMORY) << 19;
    boolean wantsServers = settings().has(Options.SERVERS) && get(Options.SERVERS) > 0;
    boolean isLarge =
        bytesOf(models)
            > Math.min(
                room, (long) MemoryBudget.outsideHalvedTask(get(Options.WORKER_MEMORY)) << 20);
    boolean mayServe = wantsServers || (!settings().has(Options.SERVERS) && isLarge);
    List<ModelFolder> served =
        models.stream()
            .filter(model -> mayServe && model.card().work() == TrainingMethod.GRADIENT)
            .toList();
    long mapped = bytesOf(models) - bytesOf(served);
    if (mapped > room) {
      throw CommandException.refused(
          "The model has %s, and a worker can hold half of its %s. Raise --worker-memory%s."
              .formatted(
                  HumanReadable.size(mapped),
                  HumanReadable.size(2 * room),
                  settings().has(Options.SERVERS) && !wantsServers
                      ? ", or leave --servers 0 out"
                      : ""));
    }
    int needed = served.stream().mapToInt(this::serversFor).max().orElse(0);
    if (served.isEmpty() || !wantsServers) {
      set(Options.SERVERS, Integer.toString(Math.min(needed, Options.MAX_SERVERS)));
    }
    if (!served.isEmpty() && !wantsServers) {
      notes.add(
          "At %s the model is too large for a worker, so %s will hold it."
              .formatted(
                  HumanReadable.size(bytesOf(served)), HumanReadable.count(needed, "server")));
    }
    return served;
  }

  /**
   * How a model's rows are read. The user's own {@code --missing} and {@code --group} go before the
   * model's.
   */
  final ReadOptions readOptions(ModelCard card, List<String> ids, @Nullable String group) {
    return readOptions(
        card.target(),
        ids,
        new ReadOptions.Typing(
            List.of(),
            settings().find(Options.MISSING).orElse(null),
            group,
            card.schema().hashing(),
            false,
            false));
  }

  private int serversFor(ModelFolder model) {
    double room =
        FILLED
            * ((long) MemoryBudget.ofTask(get(Options.SERVER_MEMORY)).forTables().direct() << 20);
    // A model of format 1 does not say how many keys it has, so it is taken to have as many as it
    // could. Each table may have an index of its own.
    long keys =
        model.card().keys().isEmpty()
            ? model.weightsBytes() / (Long.BYTES + Float.BYTES)
            : model.card().keys().values().stream().mapToLong(Long::longValue).sum();
    return (int) Math.ceil((model.weightsBytes() + keys * INDEX_BYTES) / room);
  }

  private static long bytesOf(List<ModelFolder> models) {
    return models.stream().mapToLong(ModelFolder::weightsBytes).sum();
  }
}
