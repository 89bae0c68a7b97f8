package io.weft.am.coordinator.common;

import java.util.Map;

/** What a job that has succeeded has staged, to be published in its output folder. */
public sealed interface StagedResult {
  /** A whole model folder. It was exported from {@code checkpoint}. */
  record Model(String folder, String checkpoint) implements StagedResult {}

  /** One small file, which the master writes itself in the output's subfolder {@code name}. */
  record Text(String name, String file, String text) implements StagedResult {}

  /**
   * Files to gather in the output's subfolder {@code name}.
   *
   * @param files maps each file's final name to the path where it is staged
   */
  record Files(String name, Map<String, String> files) implements StagedResult {}
}
