package io.weft.client.job;

import io.weft.core.features.Column;
import io.weft.data.format.InputLayout;
import io.weft.data.libsvm.LibSvmFormat;
import java.util.Map;
import java.util.Optional;

/**
 * The default epochs of the models that learn rare features by heart if nothing stops them. They
 * then end worse than a constant.
 */
final class RareFeatures {
  private static final Map<String, String> ON_A_TABLE =
      Map.of("fm", "3", "mlp", "4", "deepfm", "2");

  /** These are fewer, because only a table's rare values are made to count for less. */
  private static final Map<String, String> ON_LIBSVM = Map.of("fm", "2", "mlp", "2", "deepfm", "1");

  private RareFeatures() {}

  /** Empty if the usual default suits this model and input. */
  static Optional<String> epochs(String model, InputLayout input) {
    boolean isTable = input.schema().isTable();
    boolean hasAny =
        isTable
            ? input.schema().columns().stream().anyMatch(Column::mayHaveRareValues)
            : LibSvmFormat.hasRareIndices(input);
    return Optional.ofNullable(hasAny ? (isTable ? ON_A_TABLE : ON_LIBSVM).get(model) : null);
  }
}
