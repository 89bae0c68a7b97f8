package io.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.checkpoint.Content;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedFile;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.gpu.JCudaLibrary;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** Fills a staging folder with all that a job's containers need. For one thread. */
final class Packer {
  private static final String JCUDA_FOLDER = JobFiles.localized("jcuda");

  private final Job job;
  private final Staging staging;

  Packer(Job job, Staging staging) {
    this.job = job;
    this.staging = staging;
  }

  /** Writes the spec last, so a folder that has one is whole. */
  JobSpec pack(ApplicationId id, File jar, Optional<File> addOn, JobSecret secret)
      throws IOException {
    staging.create();
    staging.writeSecret(secret);
    List<ShippedFile> masterFiles =
        List.of(
            own(JobFiles.JAR, out -> Files.copy(jar.toPath(), out)),
            own(JobFiles.HADOOP_SETTINGS, this::writeHadoopSettings));

    List<ShippedFile> taskFiles = new ArrayList<>();
    taskFiles.add(own(JobFiles.INPUT_PLAN, job.input().plan()::write));
    taskFiles.add(own(JobFiles.VALIDATION_PLAN, job.validation().plan()::write));
    for (Parcel parcel : job.parcels()) {
      FileStatus file = parcel.isLocal() ? upload(parcel, taskFiles.size()) : parcel.source();
      taskFiles.add(ShippedFile.of(parcel.name(), file, parcel.archive()));
    }
    List<String> classPath = new ArrayList<>();
    if (addOn.isPresent()) {
      ShippedFile shipped =
          own(addOn.get().getName(), out -> Files.copy(addOn.get().toPath(), out));
      taskFiles.add(shipped);
      classPath.add(shipped.name());
    }
    job.shipment().jars().forEach(parcel -> classPath.add(parcel.name()));
    List<String> libraryPath = new ArrayList<>(job.shipment().libraryPath());
    if (job.settings().get(Options.WORKER_GPUS) > 0) {
      try (InputStream in = JCudaLibrary.open()) {
        FileStatus file = staging.write(JCudaLibrary.fileName(), in::transferTo);
        taskFiles.add(ShippedFile.of(JCUDA_FOLDER + "/" + JCudaLibrary.fileName(), file, false));
      }
      libraryPath.add(JCUDA_FOLDER);
    }

    JobSpec spec =
        new JobSpec(
            id.toString(),
            job.settings().values(),
            job.recipe(),
            staging.folder().toString(),
            job.fingerprint(),
            masterFiles,
            taskFiles,
            classPath,
            libraryPath);
    staging.write(JobFiles.SPEC, out -> out.write(Json.pretty(spec).getBytes(UTF_8)));
    return spec;
  }

  private ShippedFile own(String name, Content content) throws IOException {
    return ShippedFile.of(JobFiles.localized(name), staging.write(name, content), false);
  }

  /** The staged name keeps only the ending, by which YARN picks how to unpack an archive. */
  private FileStatus upload(Parcel parcel, int number) throws IOException {
    String ending = Parcel.archiveEnding(parcel.source().getPath()).orElse("");
    try (InputStream in = parcel.open(job.conf())) {
      return staging.write("shipped-" + number + ending, in::transferTo);
    }
  }

  private void writeHadoopSettings(OutputStream out) throws IOException {
    Configuration shipped = new Configuration(false);
    for (Map.Entry<String, String> entry : job.invocation().jobConf()) {
      if (!entry.getKey().startsWith(Settings.PREFIX)) {
        shipped.set(entry.getKey(), entry.getValue());
      }
    }
    shipped.writeXml(out);
  }
}
