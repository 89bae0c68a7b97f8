package io.weft.models;

import io.weft.api.Setup;

/** Least squares. */
final class Linear extends LinearModel {
  @Override
  Loss loss(Setup setup) {
    return Loss.SQUARED;
  }
}
