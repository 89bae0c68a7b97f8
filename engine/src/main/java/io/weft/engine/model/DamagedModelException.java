package io.weft.engine.model;

import java.io.IOException;

/** A model's file is not the one that its card describes, so reading it again cannot help. */
public final class DamagedModelException extends IOException {
  private static final long serialVersionUID = 1L;

  DamagedModelException(String file) {
    super(
        "The model's %s does not have the SHA-256 that its %s gives. Copy the model again."
            .formatted(file, ModelCard.FILE));
  }
}
