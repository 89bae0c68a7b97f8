package io.weft.container.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.weft.core.control.Assignment;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Address;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.GpuStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.Before;
import org.junit.Test;

/** The agent's steps that no simulated history takes, one call at a time. */
public class BuiltInAgentTest implements AgentHost {
  private static final MasterAddress SECOND = new MasterAddress(2, new Address("node2", 1));
  private static final Failure KILLED = new Failure(Failure.Kind.CRASH, "was killed", "");
  private static final TaskState READY = new TaskState.NoRun();

  /** What the agent has done, but for its messages. */
  private final List<String> effects = new ArrayList<>();

  private final List<Message> toMaster = new ArrayList<>();
  private final List<Message> toTask = new ArrayList<>();
  private final List<Connection> connections = new ArrayList<>();
  private final BuiltInAgent agent =
      new BuiltInAgent(
          this,
          (incarnation, listener) -> {
            effects.add("start " + incarnation);
            return new FakeProcess(incarnation, effects);
          });
  private long now;

  private record FakeProcess(long incarnation, List<String> effects)
      implements BuiltInAgent.TaskProcess {
    @Override
    public long pid() {
      return 100 + incarnation;
    }

    @Override
    public void kill() {
      effects.add("kill " + incarnation);
    }

    @Override
    public boolean dumpThreads(Consumer<String> onDump) {
      onDump.accept("stacks");
      return true;
    }

    @Override
    public void killDescendants() {
      effects.add("reap " + incarnation);
    }
  }

  @Before
  public void connect() {
    agent.onTick();
    agent.master.onOpen(connections.get(0));
    effects.clear();
  }

  @Test
  public void theNextProcessStartsOnlyOnceTheLastAndItsDescendantsHaveEnded() {
    hear(orders(1, 1));
    hear(orders(2, 2));
    assertThat(effects).containsExactly("start 1", "kill 1");

    agent.onExit(new FakeProcess(1, effects), KILLED);

    assertThat(effects).containsExactly("start 1", "kill 1", "reap 1", "start 2");
  }

  @Test
  public void ordersOfAnEarlierTermAreIgnored() {
    hear(orders(1, 5));
    hear(orders(2, 4));

    assertThat(effects).containsExactly("start 1");
  }

  @Test
  public void aFailureThatAProcessReportsCountsForThatProcessAlone() {
    Failure own = new Failure(Failure.Kind.FATAL, "cannot go on", "Bad input.");
    hear(orders(1, 1));
    agent.onTaskMessage(new Message.FailureReport(1, own), toTask::add);
    agent.onExit(new FakeProcess(1, effects), KILLED);
    assertThat(effects).containsExactly("start 1", "kill 1", "reap 1");
    assertThat(lastReport().failure()).isEqualTo(own);

    hear(orders(2, 2));
    agent.onTaskMessage(new Message.FailureReport(1, own), toTask::add);
    agent.onExit(new FakeProcess(2, effects), KILLED);

    assertThat(lastReport().failure()).isEqualTo(KILLED);
  }

  @Test
  public void aProcessGetsTheNewestTokensBeforeItsFirstOrders() {
    hear(orders(1, 1));
    hear(new Message.Tokens("first"));
    agent.onTaskMessage(new Message.TaskReport(1, READY), toTask::add);
    hear(new Message.Tokens("second"));

    assertThat(toTask)
        .containsExactly(new Message.Tokens("first"), orders(1, 1), new Message.Tokens("second"));
    assertThat(effects).containsSubsequence("adopt first", "adopt second");
  }

  @Test
  public void aProcessThatIsStillStartingIsNotAskedForItsThreads() {
    Message.Inspect request = Message.Inspect.of("worker-0", Message.Inspect.Subject.THREADS);
    hear(orders(1, 1));
    hear(request);
    agent.onTaskMessage(new Message.TaskReport(1, READY), toTask::add);
    hear(request);

    assertThat(Iterables.filter(toMaster, Message.Answer.class))
        .containsExactly(
            new Message.Answer(0, false, "worker-0 has no running process."),
            new Message.Answer(0, true, "stacks"));
  }

  @Test
  public void onceANewerMasterIsFoundAnEarlierOneIsNeitherHeardNorDialled() {
    agent.master.onSearched(Optional.of(SECOND));
    agent.master.onSearched(Optional.of(identity().firstMaster()));
    agent.master.onMessage(connections.get(0), new Message.Dismissal());

    assertThat(effects).containsExactly("dial node2", "close node1");
  }

  @Test
  public void anAgentWithoutAMasterExitsAtTheOrphanTimeout() {
    now = settings().get(Options.ORPHAN_TIMEOUT).toMillis() - 1;
    agent.onTick();
    assertThat(effects).contains("search").doesNotContain("exit");

    now++;
    agent.onTick();

    assertThat(effects).endsWith("exit");
  }

  private static Message.Orders orders(long incarnation, long term) {
    return new Message.Orders(incarnation, term, new Assignment.Idle(), null);
  }

  private void hear(Message message) {
    agent.master.onMessage(connections.get(0), message);
  }

  private Message.AgentReport lastReport() {
    return Iterables.getLast(Iterables.filter(toMaster, Message.AgentReport.class));
  }

  @Override
  public Identity identity() {
    return new Identity("container", "worker-0", 1, new MasterAddress(1, new Address("node1", 1)));
  }

  @Override
  public Settings settings() {
    return new Settings(Map.of());
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public Connection dial(Address address, MasterLink listener) {
    effects.add("dial " + address.host());
    connections.add(
        new Connection() {
          @Override
          public void send(Message message) {
            toMaster.add(message);
          }

          @Override
          public void close() {
            effects.add("close " + address.host());
          }
        });
    return Iterables.getLast(connections);
  }

  @Override
  public void findMaster(Duration pause, MasterLink listener) {
    effects.add("search");
  }

  @Override
  public List<GpuStatus> gpus() {
    return List.of();
  }

  @Override
  public String logs(int bytes) {
    return "";
  }

  @Override
  public void adopt(Message.Tokens tokens) {
    effects.add("adopt " + tokens.sealed());
  }

  @Override
  public void exit() {
    effects.add("exit");
  }
}
