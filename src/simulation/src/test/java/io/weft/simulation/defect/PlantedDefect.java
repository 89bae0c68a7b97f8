package io.weft.simulation.defect;

import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A bug that a test plants in the product from outside, by changing what a part of it hears or
 * says, and the invariant that must catch it.
 *
 * @param config the job and its cluster
 * @param plant plants the bug in a job that has not begun
 * @param script the faults that bring the bug out. Without the bug the job survives them
 */
record PlantedDefect(
    Class<? extends Invariant> caughtBy,
    String description,
    Supplier<SimulationConfig> config,
    Consumer<Scenario> plant,
    Consumer<Scenario> script) {
  /** A bug that shows with no fault. */
  PlantedDefect(
      Class<? extends Invariant> caughtBy,
      String description,
      Supplier<SimulationConfig> config,
      Consumer<Scenario> plant) {
    this(caughtBy, description, config, plant, scenario -> {});
  }

  /** Plants a bug in each such task as it starts. */
  static <T extends SimulatedTask> void inEach(
      Scenario scenario, Class<T> type, Consumer<T> plant) {
    scenario.cluster.onTaskStart =
        task -> {
          if (type.isInstance(task)) {
            plant.accept(type.cast(task));
          }
        };
  }

  /** The same orders, but for the assignment. */
  static Message.Orders with(Message.Orders orders, Assignment assignment) {
    return new Message.Orders(orders.incarnation(), orders.term(), assignment, orders.encoding());
  }

  @Override
  public String toString() {
    return caughtBy.getSimpleName() + " catches " + description;
  }
}
