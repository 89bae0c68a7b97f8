package io.weft.simulation.job.builtin;

import com.google.common.collect.ImmutableList;
import io.weft.am.coordinator.common.Action;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.Server;
import io.weft.core.task.TaskThreads;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.engine.TrainingKind;
import io.weft.engine.input.Input;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.worker.TrainingHandler;
import io.weft.engine.worker.Worker;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.job.Situation;
import java.util.List;
import java.util.function.Consumer;

/** A built-in job that trains: it has servers, checkpoints and, in the end, a model. */
public interface TrainingJob extends BuiltInJob, SimulatedServer.Job {
  /** The situations that every way of training must reach, followed by a kind's own. */
  static List<Situation> situations(Situation... own) {
    return ImmutableList.<Situation>builder()
        .add(
            Situation.of("THREADS_DUMPED", Action.Dump.class),
            Situation.of("CHECKPOINT_DISCARDED", Action.Discard.class),
            Situation.of("CHECKPOINT_SET_ASIDE", Action.SetAside.class),
            Situation.recovery("BLOCKED_WORKER_MOVED", "could not reach"),
            Situation.recovery("BLOCKED_SERVER_MOVED", "could not be reached"),
            Situation.atEnd(
                "EMPTY_LANE",
                (cluster, summary) ->
                    ((BuiltInJob) cluster.config.job).dataset().laneRows().contains(0)))
        .add(own)
        .build();
  }

  @Override
  JobType.Training type();

  /** How many epochs, passes or rounds it takes. */
  int epochs();

  /** Whether its model is promised to be the same, bit for bit, whatever happens. */
  boolean isRepeatable();

  /** Adds the features and the label of the row with this id. */
  void addRow(long id, Rows into);

  /** A task's model, whose computing takes that task's time. */
  Model newModel(SimulatedTask task, Encoding encoding);

  /** Puts the real server together, as {@code TaskFactory} does. */
  @Override
  default Server newServer(
      SimulatedServer task, Encoding encoding, Background background, Server.Reporter reporter) {

    return TrainingKind.of(type())
        .server(
            new TrainingKind.ServerContext(
                task.application.settings,
                newModel(task, encoding),
                encoding,
                null,
                task.node.name,
                background,
                reporter));
  }

  @Override
  default List<Fault> ownFaults() {
    return ImmutableList.<Fault>builder()
        .add(WorkerFault.values())
        .add(TrainingFault.values())
        .build();
  }

  @Override
  default SimulatedTask startTask(SimulatedAgent agent, long incarnation) {
    return agent.container.role == Role.SERVER
        ? new SimulatedServer(agent, incarnation, this)
        : BuiltInJob.super.startTask(agent, incarnation);
  }

  @Override
  default Worker newWorker(SimulatedWorker task, Dialer dialer, Consumer<TaskState> reporter) {
    Settings settings = task.application.settings;
    Input input = new SimulatedInput(task, this);
    Disk disk = new SimulatedDisk(task);

    return new Worker(
        new TrainingHandler(
            TrainingKind.of(type()),
            input,
            new TaskThreads(1),
            encoding -> {
              Model model = newModel(task, encoding);
              return new WorkerContext(
                  settings,
                  model,
                  input,
                  dialer,
                  task.monitor,
                  new ModelExport(
                      ModelCard.draft(
                          settings,
                          model,
                          type().method(),
                          Schema.LIBSVM,
                          encoding,
                          List.of(),
                          null),
                      model.tables(),
                      disk,
                      ModelExport.MOST_IN_ONE_FILE,
                      task.monitor::markProgress));
            }),
        task.monitor,
        reporter);
  }
}
