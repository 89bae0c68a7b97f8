package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Features;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** XGBoost's parameters that a job refuses, and those that it must leave alone. */
public class BoostingParamsTest {
  @Test
  public void refusesOneParameterUnderTwoNames() {
    refused("eta and learning_rate", params("eta=0.1", "learning_rate=0.2"));
    refused("gamma and min_split_loss", params("gamma=1", "min_split_loss=1"));
    refused("lambda and reg_lambda", params("lambda=1", "reg_lambda=2"));
    refused("alpha and reg_alpha", params("alpha=1", "reg_alpha=2"));
    for (String rate : List.of("eta=0.1", "learning_rate=0.1")) {
      refused("same as --learning-rate", params(rate).with(Options.LEARNING_RATE, "0.2"));
    }
  }

  @Test
  public void refusesWhatAJobCannotDo() {
    refused("Use hist or approx", params("tree_method=exact"));
    refused("grows no trees", params("booster=gblinear"));
    refused("several values", params("quantile_alpha=[0.1,0.9]"));
    for (String dropout : List.of("booster=dart", "rate_drop=0.1", "one_drop=1")) {
      refused("cannot stop early", params(dropout).with(Options.PATIENCE, "5"));
    }
  }

  @Test
  public void takesTheirHarmlessNeighbours() {
    BoostingParams.check(
        params(
            "eta=0.1", "reg_lambda=2", "tree_method=approx", "quantile_alpha=0.9", "booster=dart"));
    BoostingParams.check(params("booster=gbtree").with(Options.PATIENCE, "5"));
    BoostingParams.check(
        params("eta=0.1").with(Options.LEARNING_RATE, "0.2").with(Options.INIT_MODEL, "saved"));
  }

  @Test
  public void theUsersValuesOutrankTheDefaults() {
    Settings settings =
        BoostingParams.withDefaults(params("eta=0.7", "max_delta_step=0"), Target.BINARY, false);
    assertThat(settings.pairs(Options.PARAM))
        .containsEntry("eta", "0.7")
        .containsEntry("max_delta_step", "0");
    assertThat(settings.has(Options.LEARNING_RATE)).isFalse();
  }

  @Test
  public void constraintsGetOneFeatureForEachColumn() {
    Settings constrained = params("monotone_constraints=(1,0)");
    assertThat(BoostingParams.withDefaults(constrained, Target.BINARY, true).get(Options.FEATURES))
        .isEqualTo(Features.PLAIN);
  }

  private static Settings params(String... pairs) {
    Settings settings = new Settings(Map.of());
    for (String pair : pairs) {
      int equals = pair.indexOf('=');
      settings =
          settings.withPair(Options.PARAM, pair.substring(0, equals), pair.substring(equals + 1));
    }
    return settings;
  }

  private static void refused(String message, Settings settings) {
    assertThatThrownBy(() -> BoostingParams.check(settings))
        .isInstanceOf(BadSettingException.class)
        .hasMessageContaining(message);
  }
}
