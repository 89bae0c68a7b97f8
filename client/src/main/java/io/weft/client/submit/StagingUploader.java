package io.weft.client.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import io.weft.checkpoint.Folders;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.FileCache;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.StagingFolder;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.Kerberos;
import io.weft.core.job.ShippedFile;
import io.weft.core.job.ShippedSettings;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import io.weft.core.storage.Content;
import io.weft.gpu.JCudaLibrary;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.jspecify.annotations.Nullable;

/** Fills a staging folder with all that a job's containers need. For one thread. */
public final class StagingUploader {
  private static final String JCUDA_FOLDER = JobFiles.localized("jcuda");

  private final CheckedJob job;
  private final StagingFolder staging;

  public StagingUploader(CheckedJob job, StagingFolder staging) {
    this.job = job;
    this.staging = staging;
  }

  /** Writes the spec last, so a folder that has one is whole. */
  public JobSpec pack(
      ApplicationId id,
      File jar,
      List<LocalizedFile> addOns,
      JobSecret secret,
      @Nullable Kerberos kerberos)
      throws IOException {
    staging.create();
    staging.writeSecret(secret);
    List<ShippedFile> masterFiles = new ArrayList<>();
    masterFiles.add(own(JobFiles.JAR, out -> Files.copy(jar.toPath(), out)));
    masterFiles.add(
        own(JobFiles.HADOOP_SETTINGS, out -> ShippedSettings.write(job.config().jobConf(), out)));

    List<ShippedFile> taskFiles = new ArrayList<>();
    for (Map.Entry<String, Content> plan : new TreeMap<>(job.kind().plans()).entrySet()) {
      taskFiles.add(own(plan.getKey(), plan.getValue()));
    }
    int number = taskFiles.size();
    for (LocalizedFile localized : Iterables.concat(addOns, job.parcels())) {
      (job.shipped().holdsJava(localized) ? masterFiles : taskFiles).add(ship(localized, number++));
    }
    List<String> classPath =
        Stream.concat(addOns.stream(), job.shipped().jars().stream())
            .map(LocalizedFile::name)
            .toList();
    List<String> libraryPath = new ArrayList<>(job.shipped().libraryPath());
    if (job.settings().get(Options.WORKER_GPUS) > 0) {
      try (InputStream in = JCudaLibrary.open()) {
        FileStatus file = staging.write(JCudaLibrary.fileName(), in::transferTo);
        taskFiles.add(
            ShippedFile.of(JCUDA_FOLDER + "/" + JCudaLibrary.fileName(), file, false, false));
      }
      libraryPath.add(JCUDA_FOLDER);
    }

    JobSpec spec =
        new JobSpec(
            id.toString(),
            job.name(),
            UserGroupInformation.getCurrentUser().getShortUserName(),
            job.settings().values(),
            job.kind().jobType(),
            job.kind().command(),
            staging.folder().toString(),
            job.fingerprint(),
            masterFiles,
            taskFiles,
            classPath,
            libraryPath,
            kerberos);
    staging.write(JobFiles.SPEC, out -> out.write(Json.pretty(spec).getBytes(UTF_8)));
    return spec;
  }

  private ShippedFile own(String name, Content content) throws IOException {
    return ShippedFile.of(JobFiles.localized(name), staging.write(name, content), false, false);
  }

  /** A saved model on an object store is staged, since only the job may have the keys to that. */
  private boolean isWithinNodesReach(LocalizedFile localized) throws IOException {
    return !job.kind().parcels().contains(localized)
        || Folders.hasAtomicRename(
            job.conf(), Folders.resolve(job.conf(), localized.source().getPath()));
  }

  /** The staged name keeps only the ending, by which YARN picks how to unpack an archive. */
  private ShippedFile ship(LocalizedFile localized, int number) throws IOException {
    if (!localized.isLocal() && isWithinNodesReach(localized)) {
      return ShippedFile.of(localized.name(), localized.source(), localized.archive(), true);
    }
    String ending = LocalizedFile.archiveEnding(localized.source().getPath()).orElse("");
    if (localized.isLocal() && localized.source().getLen() >= FileCache.SMALLEST_BYTES) {
      return ShippedFile.of(
          localized.name(),
          FileCache.of(job.config())
              .put(localized.localFile(), job.shipped().contentHash(localized), ending),
          localized.archive(),
          true);
    }
    try (InputStream in = localized.open(job.conf())) {
      return ShippedFile.of(
          localized.name(),
          staging.write("shipped-" + number + ending, in::transferTo),
          localized.archive(),
          false);
    }
  }
}
