package io.weft.core.job;

import io.weft.core.Json;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job as submitted. The client writes it once; every container gets a copy.
 *
 * @param name the application's, in YARN
 * @param user the owner's short name
 * @param values the settings, with the folders fully qualified and the defaults of the job's kind
 * @param command the user's own, as {@link io.weft.core.RawText}; empty for a built-in job
 * @param staging the job's own staging folder, fully qualified
 * @param fingerprint the settings that shape the model, and the input's identity
 * @param masterFiles what every container needs, the master's too. The spec cannot list itself.
 * @param taskFiles what only workers and servers need
 * @param streamedFiles the URIs of the files that are read where they lie, by the names that they
 *     would have in a container
 * @param classPath the user's jars, relative to a container's working folder
 * @param libraryPath folders of native libraries, relative to a container's working folder
 * @param kerberos null unless the cluster is secure
 * @param hadoopSettings see {@link ShippedSettings}
 */
public record JobSpec(
    String application,
    String name,
    String user,
    Map<String, String> values,
    JobType jobType,
    List<String> command,
    String staging,
    Map<String, String> fingerprint,
    List<ShippedFile> masterFiles,
    List<ShippedFile> taskFiles,
    Map<String, String> streamedFiles,
    List<String> classPath,
    List<String> libraryPath,
    @Nullable Kerberos kerberos,
    Map<String, String> hadoopSettings) {

  /** Reads the copy in this container's working folder. */
  public static JobSpec ofThisContainer() throws IOException {
    return Json.read(Files.readString(Path.of(JobFiles.localized(JobFiles.SPEC))), JobSpec.class);
  }

  public Settings settings() {
    return new Settings(values);
  }
}
