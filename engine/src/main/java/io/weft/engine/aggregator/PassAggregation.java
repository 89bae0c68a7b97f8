package io.weft.engine.aggregator;

import io.weft.api.PassTrainer;
import io.weft.core.FatalException;
import io.weft.core.task.Background;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** A hub's side of passes: it gathers each lane's value once, and merges them in lane order. */
public final class PassAggregation implements AggregationProtocol {
  private record Value(long rows, double[] numbers) {}

  private final AggregatorContext context;
  private final PassTrainer trainer;
  private final long seed;
  private final Background background;
  private final TreeMap<Integer, Value> values = new TreeMap<>();

  /** Those that have this pass's orders. */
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
      // A merge may take longer than the hub may be silent.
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
      values.clear();
      asked.clear();
      context.advance(next);
      onMembersChanged();
    }
  }
}
