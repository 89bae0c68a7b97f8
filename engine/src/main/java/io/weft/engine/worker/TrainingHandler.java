package io.weft.engine.worker;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.features.Encoding;
import io.weft.core.features.LaneProfile;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.input.Input;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the assignments of a job that trains. Surveying and profiling the input are the same
 * for every model; the rest is left to a {@link Strategy}. For the worker's thread.
 */
public final class TrainingHandler implements Worker.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(TrainingHandler.class);

  /** A lane's profile can be megabytes, and passes through an agent with little memory. */
  private static final int MOST_PROFILE_BYTES = 1 << 20;

  private final Strategy strategy;
  private final Input input;
  private final TaskThreads threads;
  private final Function<Encoding, WorkerContext> contexts;

  /** Made when the encoding is known, because a model's tables depend on it. */
  private @Nullable WorkerContext context;

  public TrainingHandler(
      Strategy strategy,
      Input input,
      TaskThreads threads,
      Function<Encoding, WorkerContext> contexts) {
    this.threads = threads;
    this.strategy = strategy;
    this.input = input;
    this.contexts = contexts;
  }

  @Override
  public Activity start(Message.Orders orders, Consumer<PassResult> onDone) throws IOException {
    if (context == null && orders.encoding() != null) {
      input.adopt(orders.encoding());
      context = contexts.apply(orders.encoding());
    }
    Assignment assignment = orders.assignment();
    if (assignment instanceof Assignment.Train train) {
      LOG.info(
          "Training lanes {}, for {} epochs of {} batches each.",
          LaneRowCounts.numbers(train.lanes()),
          train.schedule().epochs(),
          train.schedule().batchesPerEpoch());
      input.hold(LaneRowCounts.numbers(train.lanes()));
      return strategy.train(requireNonNull(context), train, orders.term());
    } else if (assignment instanceof Assignment.Validate validate) {
      LOG.info(
          "Validating the model of {} on lanes {}.",
          validate.checkpoint(),
          LaneRowCounts.numbers(validate.lanes()));
      input.hold(LaneRowCounts.numbers(validate.lanes()));
      return strategy.validate(requireNonNull(context), validate, orders.term(), onDone);
    } else if (assignment instanceof Assignment.Survey survey) {
      LOG.info("Reading lanes {}, and counting their rows.", survey.lanes());
      input.hold(survey.lanes());
      onDone.accept(
          new PassResult.Surveyed(
              threads.map(survey.lanes(), (thread, lane) -> input.survey(lane))));
    } else if (assignment instanceof Assignment.Profile profile) {
      LOG.info("Gathering the statistics of lanes {}.", LaneRowCounts.numbers(profile.lanes()));
      onDone.accept(new PassResult.Profiled(profileSome(profile.lanes())));
    } else if (assignment instanceof Assignment.Export export) {
      LOG.info("Exporting the model of {} to {}.", export.checkpoint(), export.folder());
      return strategy.export(
          requireNonNull(context),
          export,
          orders.term(),
          sha256 -> onDone.accept(new PassResult.Exported(sha256)));
    } else if (assignment instanceof Assignment.MeasureGroups groups) {
      LOG.info("Measuring the groups of {} buckets.", groups.buckets().size());
      strategy.measureGroups(requireNonNull(context), groups).ifPresent(onDone);
    }
    return Activity.NONE;
  }

  /** The first lanes, until their profiles are large. The master then asks for the rest. */
  private List<LaneProfile> profileSome(List<LaneRowCounts> lanes) {
    List<LaneProfile> profiles = new ArrayList<>();
    long bytes = 0;
    for (List<LaneRowCounts> together : Lists.partition(lanes, threads.count())) {
      for (LaneProfile lane : threads.map(together, (thread, each) -> input.profile(each))) {
        profiles.add(lane);
        bytes += lane.bytes();
      }
      if (bytes >= MOST_PROFILE_BYTES) {
        break;
      }
    }
    return profiles;
  }

  /** A worker's part in one way of training. For the worker's thread; calls may block. */
  public interface Strategy {
    Activity train(WorkerContext context, Assignment.Train train, long term);

    Activity validate(
        WorkerContext context, Assignment.Validate validate, long term, Consumer<PassResult> onDone)
        throws IOException;

    /** Empty if the lanes' files are gone with their master. */
    Optional<PassResult> measureGroups(WorkerContext context, Assignment.MeasureGroups groups);

    /** Makes a model folder whole. {@code onDone} takes the model's SHA-256. */
    Activity export(
        WorkerContext context, Assignment.Export export, long term, Consumer<String> onDone);
  }
}
