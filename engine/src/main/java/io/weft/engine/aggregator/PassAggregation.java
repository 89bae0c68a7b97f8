package io.weft.engine.aggregator;

import io.weft.api.PassTrainer;
import io.weft.core.FatalException;
import io.weft.core.task.Background;
import java.io.UncheckedIOException;
import java.lang.reflect.Member;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The aggregator's side of passes, on its thread. In each round it sends the state to the workers,
 * and keeps the first result that comes back for each lane. Once it has every lane's it merges them
 * in lane order, on the background thread, so the result does not depend on which worker had which
 * lane.
 */
public final class PassAggregation implements AggregationProtocol {
  private static final Logger LOG = LoggerFactory.getLogger(PassAggregation.class);

  private record Value(long rows, double[] numbers) {}

  private final AggregatorContext context;
  private final PassTrainer trainer;
  private final long seed;
  private final Background background;
  private final TreeMap<Integer, Value> values = new TreeMap<>();

  /** The members that have been asked to scan in this round. */
  private final Set<Member> asked = new HashSet<>();

  private boolean closed;

  public PassAggregation(
      AggregatorContext context, PassTrainer trainer, long seed, Background background) {
    this.context = context;
    this.trainer = trainer;
    this.seed = seed;
    this.background = background;
  }

  @Override
  public void onMembersChanged() {
    AggregatorState state = context.state();
    for (Member member : context.members()) {
      List<Integer> due =
          member.lanes().stream().filter(lane -> !values.containsKey(lane)).toList();
      if (!state.done() && !due.isEmpty() && asked.add(member)) {
        new AggregatorMessage.Pass(state.rounds(), due).sendOn(member.link(), state.bytes());
      }
    }
  }

  @Override
  public void onMessage(Member from, AggregatorMessage message, byte[] bytes) {
    if (message instanceof AggregatorMessage.Scanned scanned
        && scanned.round() == context.state().rounds()
        && values.putIfAbsent(scanned.lane(), new Value(scanned.rows(), PassNumbers.unpack(bytes)))
            == null
        && values.size() == context.schedule().lanes()) {
      AggregatorState before = context.state();
      List<Value> all = List.copyOf(values.values());
      // A merge runs in the background, because it may take longer than the aggregator may go
      // without a heartbeat.
      background.run(
          () -> merge(before, all),
          this::onMerged,
          e -> {
            throw new UncheckedIOException(e);
          });
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  private AggregatorState merge(AggregatorState before, List<Value> all) {
    PassTrainer.Merged merged =
        trainer.merge(
            PassNumbers.unpack(before.bytes()),
            all.stream().map(Value::numbers).toList(),
            PassNumbers.random(seed, before.rounds(), PassNumbers.MERGE));
    if (!Double.isFinite(merged.loss())) {
      throw new FatalException(
          "The loss became %s in epoch %s. Scale the features down."
              .formatted(merged.loss(), before.rounds() + 1));
    }
    return before.plus(
        PassNumbers.pack(merged.state()),
        all.stream().mapToLong(Value::rows).sum(),
        List.of(merged.loss()),
        merged.done() || before.rounds() + 1 == context.schedule().epochs());
  }

  private void onMerged(AggregatorState next) {
    if (!closed) {
      LOG.info(
          "Round {} has been merged. Its loss is {}.",
          next.rounds(),
          next.loss().get(next.rounds() - 1));
      values.clear();
      asked.clear();
      context.advance(next);
      onMembersChanged();
    }
  }
}
