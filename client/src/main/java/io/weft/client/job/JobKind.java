package io.weft.client.job;

import io.weft.client.folders.InputPaths;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import io.weft.core.storage.Content;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a job runs, and what it reads. */
public sealed interface JobKind permits BuiltIn, ProgramJob {
  /** With the defaults of the model or the framework, and without the folders made absolute. */
  Settings settings();

  JobType jobType();

  /** For the application's name. */
  String title();

  /** What a checkpoint must agree on, beyond the settings. */
  Map<String, String> fingerprint();

  List<InputPaths> inputs();

  /** Weft's own files for the tasks, by name. */
  Map<String, Content> plans();

  /** The name of the jar with a native library that it needs, if it needs one. */
  Optional<String> addOn();

  default List<String> command() {
    return List.of();
  }

  /** What must be shipped beside the user's files. */
  default List<LocalizedFile> parcels() {
    return List.of();
  }

  /** What the user is told at submission. */
  default List<String> notes() {
    return List.of();
  }
}
