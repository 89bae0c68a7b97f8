package io.weft.models;

import io.weft.api.Setup;

/** Multinomial logistic regression. */
final class Softmax extends LinearModel {
  @Override
  Loss loss(Setup setup) {
    return Loss.SOFTMAX;
  }
}
