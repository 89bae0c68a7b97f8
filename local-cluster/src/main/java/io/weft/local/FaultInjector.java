package io.weft.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.client.Weft;
import io.weft.client.cli.ExitCode;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.status.JobStatus;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;

/** Watches the demo's job as a user would, and carries out a {@link KillPlan}. Its own thread. */
final class FaultInjector {
  private static final Duration POLL_EVERY = Duration.ofMillis(400);

  private final Configuration conf;
  private final DemoCommentary commentary;
  private final KillPlan plan = new KillPlan();
  private final CountDownLatch jobEnded = new CountDownLatch(1);

  FaultInjector(Configuration conf, DemoCommentary commentary) {
    this.conf = conf;
    this.commentary = commentary;
  }

  /** Runs until both kills are done, or else the job has ended; then it returns what is missing. */
  Optional<String> run() throws InterruptedException {
    while (plan.shortfall().isPresent()
        && !jobEnded.await(POLL_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
      commentary.application().flatMap(this::statusOf).ifPresent(this::maybeKill);
    }
    return plan.shortfall();
  }

  /** May be called from any thread. */
  void onJobEnded() {
    jobEnded.countDown();
  }

  private Optional<JobStatus> statusOf(String application) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    int code =
        Weft.run(
            new String[] {"status", application, "--json"},
            conf,
            new PrintStream(json, true, UTF_8),
            new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    return code == ExitCode.SUCCEEDED.number()
        ? Optional.of(Json.read(json.toString(UTF_8), JobStatus.class))
        : Optional.empty();
  }

  private void maybeKill(JobStatus status) {
    Optional<KillPlan.Victim> victim = plan.onStatus(status);
    if (victim.isPresent() && kill(victim.get().pid())) {
      plan.onKilled(victim.get());
      commentary.say(
          "Killed %s (kill -9 %s) in epoch %s, at step %s."
              .formatted(
                  victim.get().task(),
                  victim.get().pid(),
                  status.epoch(),
                  HumanReadable.number(status.step())));
    }
  }

  /** A status is a moment old, so its pid is trusted only if that is still one of ours. */
  private static boolean kill(long pid) {
    return ProcessHandle.current()
        .descendants()
        .filter(process -> process.pid() == pid)
        .findAny()
        .map(ProcessHandle::destroyForcibly)
        .orElse(false);
  }
}
