package io.weft.core.training;

/** The ways in which a job works. */
public enum TrainingMethod {
  /** Workers send gradients to parameter servers. */
  GRADIENT,

  /** Workers send each lane's value to one server, which merges them and holds the state. */
  PASSES,

  /** Workers boost trees together; one server forms their group and holds the booster. */
  BOOSTING,

  /** Workers score rows with a saved model. There is no server. */
  PREDICTION,

  /** Each task runs the user's own command. */
  PROGRAM
}
