package io.weft.core.training;

import io.weft.core.settings.Settings;
import java.util.Collection;

/**
 * The ways in which a model is trained, with what the client, the master and the tasks all need to
 * know of each. The constants' names are stored in saved models.
 */
public enum TrainingMethod {
  /** Workers send gradients to parameter servers. */
  GRADIENT {
    @Override
    public Schedule schedule(
        Settings settings, Collection<LaneRowCounts> lanes, double weightsPerRow) {
      return Schedule.inBatches(settings, lanes, weightsPerRow);
    }
  },

  /** Workers send each lane's value to one server, which merges them and holds the state. */
  PASSES,

  /** Workers boost trees together; one server forms their group and holds the booster. */
  BOOSTING {
    @Override
    public String weightsFile() {
      return "xgboost.ubj";
    }
  };

  /** By default an epoch is one round, and a lane's only batch is all of its rows. */
  public Schedule schedule(
      Settings settings, Collection<LaneRowCounts> lanes, double weightsPerRow) {
    return Schedule.of(settings, lanes, 1);
  }

  /** The name of the weights' file in a saved model's folder. */
  public String weightsFile() {
    return "weights.safetensors";
  }
}
