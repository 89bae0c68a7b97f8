package io.weft.am.coordinator;

import io.weft.am.coordinator.builtin.EvaluationJobDriver;
import io.weft.am.coordinator.builtin.PredictionJobDriver;
import io.weft.am.coordinator.builtin.TrainingJobDriver;
import io.weft.am.coordinator.builtin.TrainingRules;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.program.ProgramJobDriver;
import io.weft.am.coordinator.tasks.WorkerCoupling;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.function.Function;

/**
 * What sets one kind of job apart in the master. This is the only class there that looks at a
 * {@link JobType}: a new kind of job needs a {@link JobDriver} and a branch here.
 *
 * @param firstActivity the first words of the event that announces the job's start
 */
record JobDriverFactory(
    WorkerCoupling coupling,
    String firstActivity,
    Function<JobDriver.Dependencies, JobDriver> newDriver) {
  private static final String READING = "Reading the input";

  static JobDriverFactory of(JobType type, Settings settings) {
    if (type instanceof JobType.Training training) {
      TrainingRules rules =
          switch (training.method()) {
            case PASSES -> TrainingRules.PASSES;
            case BOOSTING -> TrainingRules.BOOSTING;
            case GRADIENT -> TrainingRules.GRADIENT;
          };
      return new JobDriverFactory(
          WorkerCoupling.LOOSE, READING, it -> new TrainingJobDriver(it, training, rules));
    }
    if (type instanceof JobType.Prediction) {
      return new JobDriverFactory(WorkerCoupling.LOOSE, READING, PredictionJobDriver::new);
    }
    if (type instanceof JobType.Evaluation evaluation) {
      return new JobDriverFactory(
          WorkerCoupling.LOOSE, READING, it -> new EvaluationJobDriver(it, evaluation));
    }
    WorkerCoupling coupling =
        settings.get(Options.FRAMEWORK).isCollective()
            ? WorkerCoupling.COLLECTIVE
            : WorkerCoupling.FIXED_SHARES;
    return new JobDriverFactory(coupling, "Starting the program", ProgramJobDriver::new);
  }
}
