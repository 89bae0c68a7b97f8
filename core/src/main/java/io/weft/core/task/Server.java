package io.weft.core.task;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.control.TaskState.Stage;
import io.weft.core.net.Link;
import io.weft.core.net.Pings;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.ModelPart;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What every kind of server does for the master: it loads the model that it is told to, serves it
 * to the workers, and reports its state. A subclass says how the model is loaded and served.
 *
 * <p>The master numbers each start of the servers with a <em>generation</em>. A higher generation
 * makes the server drop all that it holds and load again, which is how a job rolls back to a
 * checkpoint. Nothing of an older generation can then change the model: its load and its checkpoint
 * are called off, and its workers are refused. The stages are:
 *
 * <pre>
 * any     -> Empty     orders for a higher generation
 * Empty   -> Serving   the model has been loaded
 * Empty   -> Damaged   the checkpoint failed its checks; the master will name another
 * Serving <-> EpochEnded  in a job that stops early, every lane is at the end of the same epoch
 * Serving -> Finished  every batch has been applied; at once, if the checkpoint had them all
 * loaded  -> Exported, ExportFailed  it was told to write its part of the model
 * </pre>
 *
 * <p>A server has no thread or socket of its own. Every method but {@link #load} is called on one
 * thread, and must not block. Pings are answered in every stage.
 */
public abstract class Server implements Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** Hears of every change that the master needs to know. */
  public interface Reporter {
    void onState(long generation, Stage stage, @Nullable CutState cut);
  }

  /** One generation's model and workers. It must refuse a worker that names another generation. */
  protected interface Generation extends Link.Listener {
    /**
     * Takes the checkpoint that the newest orders ask for. Null calls off any that is under way.
     */
    void onCut(Assignment.@Nullable Cut cut);

    void onTick();

    /** Applies whatever work the last frame, order or tick has made ready. */
    default void applyDue() {}

    boolean isFinished();

    /** In a job that stops early, the epoch at whose end every lane stands; otherwise 0. */
    default int endedEpoch() {
      return 0;
    }

    Schedule schedule();

    TrainingPosition position();

    /**
     * Writes this server's part of the model, which no longer changes. Called on the background
     * thread.
     */
    default ModelPart export(String folder, ProgressCallback onProgress) throws IOException {
      throw new UnsupportedOperationException("Only a parameter server has a part of a model.");
    }

    /** Called when a higher generation replaces this one. */
    default void close() {}
  }

  private record Report(long generation, Stage stage, @Nullable CutState cut) {}

  private static final Stage EMPTY = new Stage.Empty();
  private static final Stage SERVING = new Stage.Serving();
  private static final Stage FINISHED = new Stage.Finished();

  protected final Background background;
  protected final ActivityMeter meter;
  protected final CheckpointAttempt attempt;
  private final Reporter reporter;

  /** Read by the loading thread, which gives up when it changes. */
  private volatile long generation;

  private @Nullable Generation live;

  /**
   * Where the model is to be written. Read by the writing thread, which gives up when it changes.
   */
  private volatile @Nullable String exportFolder;

  /** How that has ended, once it has. */
  private @Nullable Stage exported;

  private Report reported = new Report(0, EMPTY, null);

  protected Server(Background background, Reporter reporter) {
    this.background = background;
    this.reporter = reporter;
    this.meter = new ActivityMeter(background.monitor());
    this.attempt = new CheckpointAttempt(background, this::settle);
  }

  /**
   * Reads the checkpoint that the orders name or, with none, makes the model that a job starts
   * from. Called on the background thread.
   *
   * @param onProgress throws once a higher generation has begun
   */
  protected abstract Generation load(Assignment.Serve serve, ProgressCallback onProgress)
      throws IOException;

  /** Answers a frame that came while there is no model. The worker will dial again. */
  protected void refuse(Link link) {
    link.close();
  }

  public final void onOrders(Assignment assignment) {
    meter.onOrders();
    Assignment.Serve serve = assignment instanceof Assignment.Serve orders ? orders : null;
    if (live != null) {
      Assignment.Serve same = serve != null && serve.generation() == generation ? serve : null;
      live.onCut(same == null ? null : same.cut());
      followExport(live, same == null ? null : same.export());
    }
    if (serve != null && serve.generation() > generation) {
      begin(serve);
    }
    settle();
  }

  /** To be called several times a second. */
  public final void onTick() {
    if (live != null) {
      live.onTick();
      settle();
    }
  }

  @Override
  public final void onFrame(Link link, ByteBuf frame) {
    if (Pings.answer(link, frame)) {
      return;
    }
    if (live == null) {
      refuse(link);
    } else {
      live.onFrame(link, frame);
      settle();
    }
  }

  @Override
  public final void onClose(Link link) {
    if (live != null) {
      live.onClose(link);
    }
  }

  /** For a heartbeat; null while there is no model. */
  public final @Nullable ServerProgress progress() {
    return live == null ? null : meter.take(generation, live.position(), live.schedule());
  }

  /** Applies the work that is ready, and tells the master if the server's state has changed. */
  protected final void settle() {
    if (live != null) {
      live.applyDue();
      int ended = live.endedEpoch();
      report(
          exported != null
              ? exported
              : live.isFinished() ? FINISHED : ended > 0 ? new Stage.EpochEnded(ended) : SERVING,
          attempt.state());
    }
  }

  private void begin(Assignment.Serve serve) {
    LOG.info(
        "Generation {} begins. This is server {} of {}, and starts from {}.",
        serve.generation(),
        serve.index(),
        serve.count(),
        serve.checkpoint() == null ? "the job's first weights" : serve.checkpoint());
    if (live != null) {
      live.close();
    }
    generation = serve.generation();
    live = null;
    report(EMPTY, null);
    long began = background.monitor().nowNanos();
    background.run(
        () -> load(serve, background.progressWhile(() -> generation == serve.generation())),
        loaded -> {
          if (generation == serve.generation()) {
            LOG.info(
                "Generation {} was loaded in {}, and is served.",
                generation,
                background.monitor().timeSince(began));
            live = loaded;
            settle();
          }
        },
        e -> {
          if (generation == serve.generation()) {
            onLoadFailed(e);
          }
        });
  }

  private void followExport(Generation model, @Nullable String folder) {
    if (Objects.equals(folder, exportFolder)) {
      return;
    }
    exportFolder = folder;
    exported = null;
    if (folder != null) {
      LOG.info("Writing this server's part of the model to {}.", folder);
      long began = background.monitor().nowNanos();
      Consumer<Stage> finish =
          outcome -> {
            if (folder.equals(exportFolder)) {
              exported = outcome;
              settle();
            }
          };
      background.run(
          () -> model.export(folder, background.progressWhile(() -> folder.equals(exportFolder))),
          part -> {
            LOG.info("The part was written in {}.", background.monitor().timeSince(began));
            finish.accept(new Stage.Exported(folder, part));
          },
          e -> finish.accept(new Stage.ExportFailed(folder, e.toString())));
    }
  }

  private void onLoadFailed(IOException e) {
    if (!(e instanceof DamagedCheckpointException)) {
      throw new UncheckedIOException(e);
    }
    LOG.warn("Generation {} cannot be served: {}", generation, e.getMessage());
    report(new Stage.Damaged(String.valueOf(e.getMessage())), null);
  }

  private void report(Stage stage, @Nullable CutState cut) {
    Report report = new Report(generation, stage, cut);
    if (!report.equals(reported)) {
      if (stage.equals(FINISHED) && !reported.stage().equals(FINISHED)) {
        LOG.info("Generation {} has applied all that the job trains on.", generation);
      }
      reported = report;
      reporter.onState(generation, stage, cut);
    }
  }
}
