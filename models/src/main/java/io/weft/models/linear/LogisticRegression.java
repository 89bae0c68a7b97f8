package io.weft.models.linear;

import io.weft.api.Setup;

/** Logistic regression. */
public final class LogisticRegression extends LinearModel {
  @Override
  public Loss loss(Setup setup) {
    return Loss.LOGISTIC;
  }
}
