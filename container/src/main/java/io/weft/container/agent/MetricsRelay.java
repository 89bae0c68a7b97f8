package io.weft.container.agent;

import io.weft.core.control.Message;
import io.weft.core.control.ProgramMetrics;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Passes on to the master what one run's rank 0 reports. It keeps the latest reports and repeats
 * them on a new link, so the curves have no gap where a master died. On the agent's thread.
 */
final class MetricsRelay {
  /** Half a minute's worth, of a program that reports all the time. */
  private static final int MOST_KEPT = 300;

  private record Kept(ProgramMetrics metrics, long takenAt) {}

  private final AgentHost host;
  private final MasterLink master;
  private final Deque<Kept> kept = new ArrayDeque<>();
  private long toldOnLink;

  MetricsRelay(AgentHost host, MasterLink master) {
    this.host = host;
    this.master = master;
  }

  void send(List<ProgramMetrics> news) {
    long now = host.now();
    news.forEach(metrics -> kept.add(new Kept(metrics, now)));
    List<ProgramMetrics> due =
        toldOnLink == master.linksOpened()
            ? news
            : kept.stream().map(each -> each.metrics().olderBy(now - each.takenAt())).toList();
    if (!due.isEmpty() && master.send(new Message.Reported(due))) {
      toldOnLink = master.linksOpened();
    }
    while (kept.size() > MOST_KEPT) {
      // A value that is seldom reported must not go with its report.
      Kept oldest = kept.remove();
      Kept next = kept.remove();
      kept.addFirst(new Kept(oldest.metrics().followedBy(next.metrics()), next.takenAt()));
    }
  }
}
