package io.weft.container;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.MasterAddress;
import io.weft.core.job.MasterAddressFile;
import io.weft.core.job.PollInterval;
import io.weft.core.job.ShippedSettings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the newest master's address from the staging folder, on a thread of its own. An agent whose
 * master never dies does not load Hadoop's file system at all.
 */
final class MasterFinder {
  private static final Logger LOG = LoggerFactory.getLogger(MasterFinder.class);

  /** Every agent of a job asks the NameNode, for as long as YARN takes to replace the master. */
  private static final PollInterval PAUSE =
      new PollInterval(Duration.ofMillis(500), Duration.ofSeconds(5));

  /** Called on the agent's thread. */
  interface Listener {
    void onFound(MasterAddress address);

    /** The staging folder has been removed. */
    void onJobGone();
  }

  private final String staging;
  private final Executor agentThread;
  // A lambda, because a method reference would load Configuration at once.
  private final Supplier<Configuration> conf =
      Suppliers.memoize(() -> ShippedSettings.ofThisContainer());
  private final AtomicBoolean looking = new AtomicBoolean();

  MasterFinder(JobSpec job, Executor agentThread) {
    this.staging = job.staging();
    this.agentThread = agentThread;
  }

  /** Starts one look, unless one is under way. The longer the master's silence, the later it is. */
  void look(Duration silence, Listener listener) {
    if (looking.compareAndSet(false, true)) {
      Thread thread = new Thread(() -> read(PAUSE.after(silence), listener), "master-finder");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void read(Duration pause, Listener listener) {
    try {
      // At a job's end the dismissal or YARN's signal comes first, and this work is saved.
      Uninterruptibles.sleepUninterruptibly(pause);
      MasterAddressFile.newestIn(conf.get(), new Path(staging))
          .ifPresent(address -> agentThread.execute(() -> listener.onFound(address)));
    } catch (FileNotFoundException e) {
      agentThread.execute(listener::onJobGone);
    } catch (IOException e) {
      LOG.warn("Could not read the master's address: {}", e.toString());
    } finally {
      looking.set(false);
    }
  }
}
