package io.weft.ps.server;

import com.google.common.math.IntMath;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.protocol.WireFormat.Decision;
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.TableGroups;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the workers of one generation, on the server's thread. A worker first claims its lanes,
 * and from then on the server takes no batch of those lanes from an earlier term. A worker that was
 * given up can therefore change nothing once its successor has begun.
 *
 * <p>A request is taken off the network at once, whatever state the step is in, and its answer
 * waits here until its batches have been applied.
 */
final class RequestHandler {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

  private final long generation;
  private final LiveShard model;

  /** For each lane, the newest term that has claimed it. No other may push to it. */
  private final long[] terms;

  private final List<Pending> pending = new ArrayList<>();

  /** So many of {@link #pending} were found not to be due, after so many updates. */
  private int checked;

  private long checkedAfter;
  private final PulledKeys pulled;

  /**
   * The terms whose refusal has been logged. A refused worker tries again several times a second,
   * but is logged only once.
   */
  private final Set<Long> refusedTerms = new HashSet<>();

  /** A batch that must be applied before an answer. */
  private record Awaited(int lane, long batch) {}

  private record Pending(
      Link link, long id, long step, long stepsKnown, List<Awaited> awaited, List<Pull> pulls) {}

  private record Pull(int handle, GroupKeys keys) {}

  RequestHandler(long generation, LiveShard model) {
    this.generation = generation;
    this.model = model;

    this.terms = new long[model.applied.lanes()];
    this.pulled = new PulledKeys(TableGroups.of(model.shard.tables()).count(), terms.length);
  }

  void onRequest(Link link, ByteBuffer in) {
    byte type = in.get();
    long workersGeneration = in.getLong();
    long term = in.getLong();
    boolean accepted =
        workersGeneration == generation
            && switch (type) {
              case WireFormat.CLAIM -> claim(link, term, in);
              case WireFormat.EXCHANGE -> exchange(link, term, in);
              case WireFormat.DECIDED -> learn(in);
              default -> false;
            };
    if (!accepted) {
      if (refusedTerms.add(term)) {
        LOG.info(
            "Refused the worker of term {} at {}: {}.",
            term,
            link.remoteAddress(),
            workersGeneration == generation
                ? "a later term has claimed one of its lanes, or it skipped a batch"
                : "its orders are for generation " + workersGeneration);
      }
      refuse(link);
    }
  }

  void onClose(Link link) {
    pending.removeIf(request -> request.link() == link);
    checked = 0;
    pulled.forget(link);
  }

  /** Sends the answers whose batches have been applied. Only an update makes a waiting one due. */
  void answerDue() {
    int from = model.applied.updates() == checkedAfter ? checked : 0;
    pending.subList(from, pending.size()).removeIf(this::maybeAnswer);
    checked = pending.size();
    checkedAfter = model.applied.updates();
  }

  static void refuse(Link link) {
    WireFormat.send(link, 1, out -> out.put(WireFormat.REFUSED));
  }

  /** Shuts out older terms and reads the cursors in one step, so that no batch slips in between. */
  private boolean claim(Link link, long term, ByteBuffer in) {
    int[] lanes = new int[WireFormat.getCount(in, Integer.BYTES)];
    in.asIntBuffer().get(lanes);
    for (int lane : lanes) {
      requireLanes(lane, 1);
      if (term < terms[lane]) {
        return false;
      }
    }
    LOG.info(
        "The worker of term {} at {} has claimed lanes {}.", term, link.remoteAddress(), lanes);
    WireFormat.send(
        link,
        1 + (1L + lanes.length) * Long.BYTES,
        out -> {
          out.put(WireFormat.CLAIMED).putLong(model.applied.updates());
          for (int lane : lanes) {
            terms[lane] = term;
            out.putLong(model.applied.cursor(lane));
          }
        });
    return true;
  }

  private boolean exchange(Link link, long term, ByteBuffer in) {
    long id = in.getLong();
    long step = in.getLong();
    long stepsKnown = in.getLong();
    List<Awaited> awaited = new ArrayList<>();
    for (int count = WireFormat.getCount(in, WireFormat.GRADIENT_HEADER_BYTES);
        count > 0;
        count--) {
      int lane = in.getInt();
      int span = in.getInt();
      long batch = in.getLong();
      requireLanes(lane, span);
      MalformedFrameException.require(batch >= 0 && batch < model.applied.schedule.end(), "batch");
      if (!owns(term, lane, span)
          || !model.offer(
              new BatchGradient(
                  lane, span, batch, in.getLong(), in.getDouble(), getGradient(link, in)))) {
        return false;
      }
      awaited.add(new Awaited(lane, batch));
    }
    reportHeldBack(awaited);
    List<Pull> pulls = new ArrayList<>();
    int count = WireFormat.getCount(in, 2 * Integer.BYTES);
    MalformedFrameException.require(count <= terms.length, "count");
    while (pulls.size() < count) {
      pulls.add(new Pull(pulled.getHandle(in), getKeys(in, pulled.spare())));
    }
    pending.add(new Pending(link, id, step, stepsKnown, awaited, pulls));
    return true;
  }

  /**
   * Tells a quorum which lanes not to wait for. After lanes have moved, one request may bring some
   * batches that are already applied and some that are not. Its sender sends nothing more until it
   * is answered, so the lanes of the applied batches cannot join the open step.
   */
  private void reportHeldBack(List<Awaited> request) {
    if (model.assembler instanceof QuorumAssembler quorum
        && !request.stream().allMatch(this::isApplied)) {
      request.stream().filter(this::isApplied).forEach(batch -> quorum.onHeldBack(batch.lane()));
    }
  }

  private boolean isApplied(Awaited awaited) {
    return model.applied.cursor(awaited.lane()) > awaited.batch();
  }

  /**
   * Refuses a range of lanes that is not a subtree of the {@code LaneTree}. Only in sync mode may
   * it be more than one lane.
   */
  private void requireLanes(int lane, int span) {
    int widest = model.assembler instanceof UpdateAssembler.Sync ? 2 * terms.length : 1;
    MalformedFrameException.require(
        lane >= 0
            && lane < terms.length
            && span <= widest
            && IntMath.isPowerOfTwo(span)
            && lane % span == 0,
        "lane");
  }

  private boolean owns(long term, int lane, int span) {
    for (int l = lane; l < Math.min(lane + span, terms.length); l++) {
      if (terms[l] != term) {
        return false;
      }
    }
    return true;
  }

  private boolean learn(ByteBuffer in) {
    if (model.assembler instanceof QuorumAssembler quorum) {
      for (Decision decision : WireFormat.getDecisions(in)) {
        MalformedFrameException.require(decision.lanes().length() <= terms.length, "lane");
        quorum.learn(decision);
      }
      return true;
    }
    return false;
  }

  private boolean maybeAnswer(Pending request) {
    for (Awaited awaited : request.awaited()) {
      if (!isApplied(awaited)) {
        return false;
      }
    }
    if (request.pulls().isEmpty() || model.hasWeightsFor(request.step())) {
      answer(request);
    } else {
      refuse(request.link());
    }
    request.pulls().forEach(pull -> pulled.keep(request.link(), pull.handle(), pull.keys()));
    return true;
  }

  private void answer(Pending request) {
    List<Decision> decisions =
        model.assembler instanceof QuorumAssembler quorum
            ? quorum.decisionsSince(request.stepsKnown())
            : List.of();
    List<Pull> pulls = request.pulls();
    long bytes = 1L + Long.BYTES + WireFormat.bytesOf(decisions);
    for (int i = 0; i < pulls.size(); i++) {
      bytes += model.floats(pulls.get(i).keys(), i == 0) * Float.BYTES;
    }
    WireFormat.send(
        request.link(),
        bytes,
        out -> {
          WireFormat.putDecisions(out.put(WireFormat.WEIGHTS).putLong(request.id()), decisions);
          FloatBuffer floats = out.asFloatBuffer();
          for (int i = 0; i < pulls.size(); i++) {
            model.read(pulls.get(i).keys(), i == 0, request.step(), floats);
          }
          WireFormat.skip(out, floats.position() * Float.BYTES);
        });
  }

  private GroupKeys getKeys(ByteBuffer in, GroupKeys into) {
    for (int group = 0; group < into.groups(); group++) {
      int count = WireFormat.getCount(in, Long.BYTES);
      into.of(group).set(in.asLongBuffer(), count);
      MalformedFrameException.require(model.shard.holdsAll(into.of(group)), "key");
      WireFormat.skip(in, count * Long.BYTES);
    }
    return into;
  }

  private Parameters getGradient(Link link, ByteBuffer in) {
    Parameters gradient = model.pool.take();
    int handle = pulled.getHandle(in);
    if (handle == WireFormat.NO_HANDLE) {
      getKeys(in, gradient.allKeys());
    } else {
      pulled.moveTo(gradient, link, handle);
      for (int group = 0; group < gradient.groups(); group++) {
        MalformedFrameException.require(in.getInt() == gradient.keys(group).size(), "count");
      }
    }
    gradient.fit();
    FloatBuffer floats = in.asFloatBuffer();
    for (int t = 0; t < gradient.tables(); t++) {
      model.shard.copies().get(floats, gradient.values(t), gradient.length(t));
    }
    WireFormat.skip(in, floats.position() * Float.BYTES);
    return gradient;
  }
}
