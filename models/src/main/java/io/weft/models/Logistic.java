package io.weft.models;

import io.weft.api.Setup;

/** Logistic regression. */
final class Logistic extends LinearModel {
  @Override
  Loss loss(Setup setup) {
    return Loss.LOGISTIC;
  }
}
