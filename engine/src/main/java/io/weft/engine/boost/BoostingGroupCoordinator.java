package io.weft.engine.boost;

import io.weft.core.FatalException;
import io.weft.core.HumanReadable;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.net.Address;
import io.weft.core.net.Hosts;
import io.weft.core.net.Link;
import io.weft.core.net.Ports;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.EpochScore;
import io.weft.engine.aggregator.AggregationProtocol;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.aggregator.AggregatorState;
import java.lang.reflect.Member;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The aggregator's side of boosting, on its thread. XGBoost trains in a fixed <em>group</em> of
 * workers, which find each other through a tracker. Whenever the workers together have every lane,
 * this forms a new group, which goes on from the newest booster that an earlier one sent.
 *
 * <p>There is at most one group, and messages from earlier ones are ignored. A group ends when a
 * worker joins or leaves, and then the next is formed at once; or when a worker says that its links
 * broke, and then the next is formed after a pause. If that happens several times in a row with the
 * same workers and no round done, the job fails.
 */
public final class BoostingGroupCoordinator implements AggregationProtocol {
  private static final Logger LOG = LoggerFactory.getLogger(BoostingGroupCoordinator.class);

  /**
   * The pause before a new group is formed. A worker's death breaks the group a moment before the
   * aggregator hears of the death.
   */
  private static final Duration PAUSE_AFTER_BREAK = Duration.ofSeconds(1);

  private static final int MOST_BREAKS_WITHOUT_A_CAUSE = 5;

  private record Group(long id, List<Member> members, BoostingLearner.Tracker tracker) {}

  private final AggregatorContext context;
  private final BoostingLearner learner;
  private final Ports ports;
  private final int patience;
  private final Duration timeout;

  /**
   * The longer pause before the last try. It gives the workers time to report a blocked link, and
   * the master time to move one of them.
   */
  private final Duration lastPause;

  private final ProgressMonitor monitor;
  private @Nullable Group group;
  private long groups;
  private long notBefore;
  private int breaks;

  /** {@code host} is the name by which workers reach this machine. */
  public BoostingGroupCoordinator(
      AggregatorContext context,
      BoostingLearner learner,
      String host,
      Settings settings,
      ProgressMonitor monitor) {
    this.context = context;
    this.learner = learner;
    this.patience = settings.get(Options.PATIENCE);
    this.ports = Ports.of(host, settings);
    this.timeout = settings.get(Options.PROGRESS_TIMEOUT);
    this.lastPause = HeartbeatInterval.blockedLinkLimit(settings).multipliedBy(2);
    this.monitor = monitor;
    this.notBefore = monitor.nowMillis();
  }

  @Override
  public void onMembersChanged() {
    if (group != null) {
      LOG.info("Group {} is dissolved, because a worker has joined or left.", group.id());
    }
    close();
    breaks = 0;
    notBefore = monitor.nowMillis();
    onTick();
  }

  @Override
  public void onMessage(Member from, AggregatorMessage message, byte[] bytes) {
    if (group != null
        && message instanceof AggregatorMessage.Boosted boosted
        && boosted.group() == group.id()) {
      long rows = group.members().stream().mapToLong(Member::rows).sum();
      AggregatorState before = context.state();
      breaks = 0;
      context.advance(
          before
              .plus(
                  bytes,
                  rows,
                  boosted.meanLosses().stream()
                      .map(mean -> mean * rows * context.schedule().meanWeight())
                      .toList(),
                  before.rounds() + boosted.meanLosses().size() == context.schedule().epochs())
              .judged(boosted.scores(), patience));
    } else if (group != null
        && message instanceof AggregatorMessage.Broken broken
        && broken.group() == group.id()) {
      if (++breaks == MOST_BREAKS_WITHOUT_A_CAUSE) {
        throw new FatalException(
            "XGBoost's workers on %s lost touch %s times in a row, though all are alive. Check that those nodes can reach each other. Behind a firewall, give its open ports with --ports. XGBoost says: %s"
                .formatted(hostsOf(group.members()), breaks, broken.why()));
      }
      close();
      Duration pause = breaks + 1 == MOST_BREAKS_WITHOUT_A_CAUSE ? lastPause : PAUSE_AFTER_BREAK;
      LOG.info(
          "Group {} broke: {}. The next is formed in {}, or when the workers change.",
          broken.group(),
          broken.why(),
          HumanReadable.time(pause));
      notBefore = monitor.nowMillis() + pause.toMillis();
    }
  }

  @Override
  public void onTick() {
    // A job that has stalled, and is resumed with more rounds, has none to do.
    if (!context.state().done() && EpochScore.haveStalled(context.state().scores(), patience)) {
      context.advance(context.state().judged(List.of(), patience));
    }
    if (group != null || context.state().done() || monitor.nowMillis() < notBefore) {
      return;
    }
    List<Member> members = context.members();
    if (members.stream().mapToInt(member -> member.lanes().size()).sum()
        == context.schedule().lanes()) {
      String address = trackerAddress(members.stream().map(Member::link).toList());
      learner
          .startTracker(members.size(), address, ports, timeout)
          .ifPresent(tracker -> form(members, tracker));
    }
  }

  @Override
  public void close() {
    if (group != null) {
      group.tracker().stop().run();
      group = null;
    }
  }

  /**
   * The address of this node that every worker is to dial. The tracker tells workers to reach each
   * other at the addresses that they dialled from, so a worker on this node must not dial over
   * loopback if another worker is on a different node.
   */
  static String trackerAddress(List<Link> workers) {
    return workers.stream()
        .filter(link -> !Hosts.isLocal(Hosts.resolve(link.remoteAddress())))
        .findFirst()
        .orElse(workers.get(0))
        .localAddress();
  }

  private static List<Address> addressesOf(List<Member> members) {
    return members.stream().map(member -> Objects.requireNonNull(member.address())).toList();
  }

  private static String hostsOf(List<Member> members) {
    return addressesOf(members).stream()
        .map(Address::host)
        .distinct()
        .collect(Collectors.joining(", "));
  }

  private void form(List<Member> members, BoostingLearner.Tracker tracker) {
    group = new Group(++groups, members, tracker);
    LOG.info(
        "Group {} has {} workers and its tracker at {}.",
        groups,
        members.size(),
        tracker.address());
    for (int rank = 0; rank < members.size(); rank++) {
      new AggregatorMessage.Group(
              groups,
              rank,
              tracker.address(),
              addressesOf(members),
              context.state().rounds(),
              context.state().scores())
          .sendOn(members.get(rank).link(), context.state().bytes());
    }
  }
}
