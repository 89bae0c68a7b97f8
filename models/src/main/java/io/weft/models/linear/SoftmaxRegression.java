package io.weft.models.linear;

import io.weft.api.Setup;

/** Multinomial logistic regression. */
public final class SoftmaxRegression extends LinearModel {
  @Override
  public Loss loss(Setup setup) {
    return Loss.SOFTMAX;
  }
}
