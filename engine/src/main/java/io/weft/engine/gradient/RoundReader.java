package io.weft.engine.gradient;

import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.task.ObjectPool;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.keys.KeyNumberer;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.TableGroups;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads a worker's batches in the order in which they are trained, and numbers their keys. A round
 * is one batch in async mode, and otherwise one from each lane. The worker's cores each read a
 * lane. For the worker's thread.
 */
final class RoundReader {
  /** A round of more entries is not read ahead, since two would then take much memory. */
  private static final int MOST_ENTRIES_AHEAD = 2 << 20;

  private static final int MOST_FLOATS_IN_A_SUM = 2 << 20;

  /** A batch, by its lane's place in {@link #lanes}. */
  private record Due(int index, long number) {}

  private final WorkerContext context;
  private final ConsistencyMode consistency;
  private final List<LaneRowCounts> lanes;
  private final long[] laneRows;
  private final Schedule schedule;
  private final TableGroups groups;
  private final ObjectPool<LaneBatch> batches;
  private final ObjectPool<GroupKeys> joinedKeys;
  private final List<KeyNumberer> numberers;
  private final ArrayDeque<List<LaneRun>> ready = new ArrayDeque<>();

  /** For each of {@link #lanes}, the first batch that is in no round yet. */
  private long[] next = {};

  /** For each, the first batch that no server had when the session began. */
  private long[] furthest = {};

  private long lastEntries;

  RoundReader(WorkerContext context, Assignment.Train assignment) {
    this.context = context;
    consistency = ConsistencyMode.of(context.settings());
    lanes = assignment.lanes();
    laneRows = lanes.stream().mapToLong(LaneRowCounts::trainingRows).toArray();
    schedule = assignment.schedule();
    batches = new ObjectPool<>(context::newBatch);
    groups = TableGroups.of(context.model().tables());
    joinedKeys = new ObjectPool<>(() -> new GroupKeys(groups.count()));
    numberers = Stream.generate(KeyNumberer::new).limit(context.threads().count()).toList();
  }

  /** Forgets what it has read, and goes on from these batches. */
  void resume(long[] cursors, long[] furthestCursors) {
    next = cursors;
    furthest = furthestCursors;
    ready.clear();
  }

  /** The next round, which is empty once every lane has ended. */
  List<LaneRun> next() {
    if (ready.isEmpty()) {
      read();
    }
    return ready.isEmpty() ? List.of() : ready.removeFirst();
  }

  /** Reads the next round now, so as to use the time in which the servers work on this one. */
  void readAhead() {
    if (ready.isEmpty()
        && consistency != ConsistencyMode.ASYNC
        && lastEntries <= MOST_ENTRIES_AHEAD) {
      read();
    }
  }

  /** Takes back a round that has been pushed. */
  void release(List<LaneRun> round) {
    for (LaneRun run : round) {
      run.batches().forEach(batches::give);
      if (run.batches().size() > 1) {
        joinedKeys.give(run.keys());
      }
    }
  }

  private void read() {
    List<Due> due = due();
    List<LaneBatch> read = context.threads().map(due, this::read);
    lastEntries = read.stream().mapToLong(batch -> batch.content().entries()).sum();
    List<LaneRun> runs = new ArrayList<>();
    for (int first = 0; first < due.size(); ) {
      int span = consistency == ConsistencyMode.SYNC ? widestSubtree(due, first) : 1;
      LaneRun run = runOf(due.get(first), span, read.subList(first, read.size()));
      runs.add(run);
      first += run.batches().size();
    }
    if (consistency == ConsistencyMode.ASYNC) {
      runs.forEach(run -> ready.add(List.of(run)));
    } else if (!runs.isEmpty()) {
      ready.add(runs);
    }
  }

  /**
   * Takes the next batch of some lanes. In async mode those are the lanes that are furthest behind,
   * at most one for each core, so that one which has just moved here catches up. A batch that only
   * some servers have goes before all, because no checkpoint can be taken until all have it.
   */
  private List<Due> due() {
    boolean isAsync = consistency == ConsistencyMode.ASYNC;
    int[] open = IntStream.range(0, next.length).filter(i -> next[i] < schedule.end()).toArray();
    long first = Arrays.stream(open).mapToLong(this::urgency).min().orElse(0);
    List<Due> due =
        Arrays.stream(open)
            .filter(i -> !isAsync || urgency(i) == first)
            .limit(isAsync ? context.threads().count() : open.length)
            .mapToObj(i -> new Due(i, next[i]))
            .sorted(Comparator.comparingInt(this::laneOf))
            .toList();
    due.forEach(batch -> next[batch.index()]++);
    return due;
  }

  private long urgency(int index) {
    return next[index] < furthest[index] ? -1 : next[index];
  }

  private LaneBatch read(int thread, Due due) {
    LaneBatch batch = batches.take();
    long from = schedule.from(laneOf(due), due.number(), laneRows[due.index()]);
    long to = schedule.to(laneOf(due), due.number(), laneRows[due.index()]);
    context
        .input()
        .readTraining(
            lanes.get(due.index()), schedule.epochOf(due.number()), from, to, batch.content());
    batch.index(numberers.get(thread));
    context.monitor().markBusy();
    return batch;
  }

  /** The span of the largest subtree that starts at a batch, and all of whose lanes are due. */
  private int widestSubtree(List<Due> due, int first) {
    int lane = laneOf(due.get(first));
    int span = 1;
    while (span < schedule.lanes() && lane % (2 * span) == 0) {
      int last = Math.min(2 * span, schedule.lanes() - lane) - 1;
      if (first + last >= due.size() || laneOf(due.get(first + last)) != lane + last) {
        break;
      }
      span *= 2;
    }
    return span;
  }

  /**
   * A run of up to {@code span} lanes. Summing more than two takes several arrays with room for all
   * the run's keys, so a run with many keys, few of them shared, is cut in half.
   */
  private LaneRun runOf(Due first, int span, List<LaneBatch> from) {
    int lane = laneOf(first);
    List<LaneBatch> members = from.subList(0, Math.min(span, schedule.lanes() - lane));
    GroupKeys keys = keysOf(members);
    long joined = sparseFloats(keys);
    if (members.size() > 2
        && joined > MOST_FLOATS_IN_A_SUM
        && members.stream().mapToLong(batch -> sparseFloats(batch.keys())).sum() < 2 * joined) {
      joinedKeys.give(keys);
      return runOf(first, span / 2, from);
    }
    return new LaneRun(lane, span, first.number(), members, keys);
  }

  private long sparseFloats(GroupKeys keys) {
    return context.model().tables().stream()
        .filter(Table::isSparse)
        .mapToLong(table -> (long) table.width() * keys.of(groups.groupOf(table)).size())
        .sum();
  }

  private GroupKeys keysOf(List<LaneBatch> members) {
    if (members.size() == 1) {
      return members.get(0).keys();
    }
    GroupKeys all = joinedKeys.take();
    LaneBatch.join(members, numberers.get(0), all);
    return all;
  }

  private int laneOf(Due due) {
    return lanes.get(due.index()).lane();
  }
}
