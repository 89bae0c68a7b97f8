package io.weft.am.coordinator.program;

import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Role;
import io.weft.core.framework.Peer;
import java.util.List;

/** Every agent restores the checkpoint and reserves ports. No process starts before all have. */
record RestoringCheckpoint(ProgramContext program, int restarts) implements ProgramState {
  @Override
  public ProgramState advance() {
    if (program.seats.stream()
            .anyMatch(assigned -> assigned.isLost() || program.noteDamage(assigned))
        || program.stopping) {
      return new WaitingForTasks(program, restarts);
    }
    if (program.seats.stream().anyMatch(assigned -> assigned.ports().isEmpty())) {
      return this;
    }
    program.completed.onRestored(program.seats.get(0).from(), program.hasRun);
    program.hasRun = true;
    program.onWhole();
    return new RunningProgram(
        program,
        new ClusterSpec(program.context.nextStamp(), peers(Role.WORKER), peers(Role.SERVER)));
  }

  @Override
  public Assignment dutyOf(RankAssignment assigned) {
    return program.duty(assigned, null, Assignment.Program.ProgramCommand.GO);
  }

  @Override
  public String activity() {
    return "preparing to start the program";
  }

  private List<Peer> peers(Role role) {
    return program.seats.stream()
        .filter(assigned -> assigned.task().role == role)
        .map(
            assigned ->
                new Peer(assigned.task().container().orElseThrow().host(), assigned.ports()))
        .toList();
  }
}
