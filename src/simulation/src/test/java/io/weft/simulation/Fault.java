package io.weft.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The kinds of fault in a random history. Each picks its own victim, and may find none. */
enum Fault {
  WORKER_DIES(world -> on(world, WorkerProgram.class, TaskProgram::crash)),
  SERVER_DIES(world -> on(world, ServerProgram.class, TaskProgram::crash)),
  WORKER_DIES_WHILE_SENDING(world -> whileSending(world, TaskProgram::crash)),
  CONTAINER_DIES(world -> on(world, Agent.class, world.faults::killContainer)),
  NODE_DIES(world -> onNode(world, node -> world.faults.killNode(node, spell(world)))),
  MASTER_DIES(world -> on(world, Master.class, world.faults::killMaster)),
  TASK_FREEZES(world -> on(world, TaskProgram.class, task -> freeze(world, task))),
  WORKER_FREEZES_WHILE_SENDING(world -> whileSending(world, worker -> freeze(world, worker))),
  AGENT_FREEZES(world -> on(world, Agent.class, agent -> freeze(world, agent))),
  CONTAINER_FREEZES(
      world -> on(world, Agent.class, agent -> world.faults.freezeContainer(agent, spell(world)))),
  NODE_FREEZES(world -> onNode(world, node -> world.faults.freezeNode(node, spell(world)))),
  MASTER_FREEZES(world -> on(world, Master.class, master -> freeze(world, master))),
  LINK_LAGS(
      world -> onLink(world, (program, link) -> world.faults.lag(program, link, spell(world)))),
  LINK_IS_RESET(world -> onLink(world, world.faults::reset)),
  LINK_GOES_DEAD(world -> onLink(world, world.faults::sever)),
  NODES_ARE_PARTED(
      world ->
          onNode(
              world,
              one -> onNode(world, other -> world.faults.partition(one, other, spell(world))))),
  LINK_IS_BLOCKED(Fault::block),
  NODE_IS_CUT_OFF(world -> onNode(world, node -> world.faults.isolate(node, spell(world)))),
  PREEMPTION_WITH_NOTICE(
      world -> onLease(world, lease -> world.faults.preempt(lease, spell(world)))),
  PREEMPTION_WITHOUT_NOTICE(world -> onLease(world, lease -> world.faults.preempt(lease, 0))),
  ROOM_IS_SCARCE(world -> always(() -> world.faults.crowd(world.random.nextInt(4), spell(world)))),
  WRITES_FAIL(
      world -> always(() -> world.faults.failWrites(spell(world), (int) world.between(20, 100)))),
  CHECKPOINT_IS_DAMAGED(Fault::damage),
  WORKER_IS_SLOW(
      world ->
          on(
              world,
              WorkerProgram.class,
              worker ->
                  world.faults.slowDown(worker, (int) world.between(3, 8), 2 * spell(world)))),
  OWNER_SCALES(
      world ->
          command(
              world,
              () ->
                  world.faults.scale(
                      (int) world.between(1, Math.min(5, world.plan.workload.lanes()))))),
  OWNER_STOPS(world -> command(world, world.faults::stop));

  private final Predicate<World> strike;

  Fault(Predicate<World> strike) {
    this.strike = strike;
  }

  /** Returns whether there was anything to strike. */
  boolean strike(World world) {
    return strike.test(world);
  }

  /** As often too short to be given up for as long enough. */
  private static long spell(World world) {
    return world.random.nextBoolean() ? world.between(50, 2500) : world.between(2500, 18_000);
  }

  private static void freeze(World world, Program program) {
    world.faults.freeze(program, spell(world));
  }

  private static boolean whileSending(World world, Consumer<WorkerProgram> fault) {
    return on(
        world,
        WorkerProgram.class,
        worker -> worker.afterSending((int) world.between(1, 5), () -> fault.accept(worker)));
  }

  /** Often for long enough that a task is moved, and sometimes for every worker. */
  private static boolean block(World world) {
    Network.Drop drop = Network.Drop.values()[world.random.nextInt(Network.Drop.values().length)];
    long time = 2 * spell(world);
    List<WorkerProgram> workers = world.living(WorkerProgram.class);
    return !workers.isEmpty()
        && on(
            world,
            ServerProgram.class,
            server -> {
              Consumer<WorkerProgram> block =
                  worker -> world.faults.block(worker.node, server.node, drop, time);
              if (world.random.nextInt(3) == 0) {
                workers.forEach(block);
              } else {
                onAny(world, workers, block);
              }
            });
  }

  /** Damage shows only when a checkpoint is read, so a server often dies with it. */
  private static boolean damage(World world) {
    if (world.hdfs.checkpoints.isEmpty()) {
      return false;
    }
    StoredCheckpoint newest = world.hdfs.newest();
    List<String> files = new ArrayList<>(newest.files.keySet());
    files.add(StoredCheckpoint.MANIFEST);
    onAny(world, files, file -> world.faults.damage(newest, file));
    if (world.random.nextBoolean()) {
      SERVER_DIES.strike(world);
    }
    return true;
  }

  private static boolean command(World world, Runnable command) {
    return world.status() != null && always(command);
  }

  private static boolean always(Runnable fault) {
    fault.run();
    return true;
  }

  private static boolean onLink(World world, BiConsumer<Program, Socket> fault) {
    List<Program> linked =
        world.living(Program.class).stream().filter(program -> !program.sockets.isEmpty()).toList();
    return onAny(
        world,
        linked,
        program -> onAny(world, program.sockets, socket -> fault.accept(program, socket)));
  }

  private static boolean onNode(World world, Consumer<Node> fault) {
    return onAny(world, world.nodes.stream().filter(node -> node.up).toList(), fault);
  }

  private static boolean onLease(World world, Consumer<Lease> fault) {
    return onAny(world, List.copyOf(world.application().leases.values()), fault);
  }

  private static <T extends Program> boolean on(World world, Class<T> type, Consumer<T> fault) {
    return onAny(world, world.living(type), fault);
  }

  private static <T> boolean onAny(World world, List<T> victims, Consumer<T> fault) {
    if (!victims.isEmpty()) {
      fault.accept(victims.get(world.random.nextInt(victims.size())));
    }
    return !victims.isEmpty();
  }
}
