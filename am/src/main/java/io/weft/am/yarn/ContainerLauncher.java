package io.weft.am.yarn;

import io.weft.am.coordinator.common.Event;
import io.weft.core.Threads;
import io.weft.core.control.Failure;
import io.weft.core.job.ContainerLaunch;
import io.weft.core.job.JobSpec;
import io.weft.core.job.Kerberos;
import io.weft.core.job.MasterAddress;
import io.weft.core.job.TransferableTokens;
import io.weft.core.net.JobSecret;
import io.weft.core.net.TokenFile;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts agents, many at once, so that one slow NodeManager delays no other container. */
final class ContainerLauncher {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerLauncher.class);
  private static final int THREADS = 32;

  /**
   * How long to try to reach a NodeManager. YARN's default is three minutes, during which the task
   * would get no other container.
   */
  private static final long NODE_TIMEOUT_MILLIS = 20_000;

  private final NMClient client = NMClient.createNMClient();
  private final ContainerLaunch launch;
  private final MasterAddress master;
  private final JobSecret secret;
  private final @Nullable Kerberos kerberos;
  private final Consumer<Event> events;
  private final ThreadPoolExecutor threads;

  ContainerLauncher(
      JobSpec job,
      Configuration conf,
      MasterAddress master,
      JobSecret secret,
      Consumer<Event> events)
      throws IOException {
    this.secret = secret;
    this.kerberos = job.kerberos();
    this.launch = new ContainerLaunch(job, conf);
    this.master = master;
    this.events = events;
    threads =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Threads.named("launcher-%d"));
    threads.allowCoreThreadTimeOut(true);
    Configuration nodeConf = new Configuration(conf);
    nodeConf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, NODE_TIMEOUT_MILLIS);
    nodeConf.setLong(
        YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, NODE_TIMEOUT_MILLIS / 10);
    client.init(nodeConf);
    client.start();
  }

  void launch(Container container, String task) {
    threads.execute(
        () -> {
          try {
            client.startContainer(container, launch.ofAgent(task, master, credentials()));
            LOG.info("Launched the agent of {} in {}.", task, container.getId());
          } catch (IOException | YarnException e) {
            LOG.warn("Could not launch {} on {}.", container.getId(), container.getNodeId(), e);
            Failure failure = new Failure(Failure.Kind.NODE, "could not be launched", e.toString());
            events.accept(new Event.ContainerEnded(container.getId().toString(), failure));
          }
        });
  }

  /** Tokens and the job's secret, and nothing that is for the master alone. */
  private Credentials credentials() throws IOException {
    Credentials credentials =
        TransferableTokens.of(
            startsWithSubmittedTokens(kerberos, Instant.now())
                ? TokenFile.read()
                : UserGroupInformation.getCurrentUser().getCredentials());
    secret.addTo(credentials);
    return credentials;
  }

  /**
   * A NodeManager keeps the tokens of a job's first container there, and uploads the job's logs
   * with them at its end. The ResourceManager renews those of the submission, also between masters,
   * while those from the keytab lapse after a day. So a container starts with the former while they
   * last, and its agent gets the newest when it connects.
   */
  static boolean startsWithSubmittedTokens(@Nullable Kerberos kerberos, Instant now) {
    return kerberos != null && now.isBefore(kerberos.stopBy());
  }
}
