package io.weft.client.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import io.weft.checkpoint.Folders;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.FileCache;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.StagingFolder;
import io.weft.client.staging.WeftJar;
import io.weft.core.Json;
import io.weft.core.hdfs.ParallelIo;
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
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Fills a staging folder with all that a job's containers need. One thread calls it, and it uploads
 * several files at once.
 */
public record StagingUploader(CheckedJob job, StagingFolder staging) {
  private static final String JCUDA_FOLDER = JobFiles.localized("jcuda");

  /**
   * Uploads the job's files, and returns its spec. The spec is written last, so a folder that has
   * one is complete.
   */
  public JobSpec upload(
      WeftJar weftJar, List<File> addOns, JobSecret secret, @Nullable Kerberos kerberos)
      throws IOException {
    staging.create(secret);
    List<Callable<ShippedFile>> uploads = new ArrayList<>();
    Set<String> forMaster = new HashSet<>(Set.of(JobFiles.localized(JobFiles.JAR)));
    uploads.add(() -> shipRuntime(weftJar));
    job.plans().forEach((name, plan) -> uploads.add(() -> stage(name, plan)));
    List<LocalizedFile> jars = new ArrayList<>();
    for (File jar : addOns) {
      FileStatus status =
          FileSystem.getLocal(job.config().conf()).getFileStatus(new Path(jar.toURI()));
      jars.add(new LocalizedFile(jar.getName(), JobFiles.localized(jar.getName()), status, false));
    }
    for (LocalizedFile file :
        Iterables.concat(jars, job.shipped().files(), job.savedModelFiles())) {
      int number = uploads.size();
      uploads.add(() -> ship(file, number));
      if (job.shipped().holdsJava(file)) {
        forMaster.add(file.name());
      }
    }
    List<ShippedFile> masterFiles = new ArrayList<>();
    List<ShippedFile> taskFiles = new ArrayList<>();
    for (ShippedFile file : ParallelIo.all(uploads)) {
      (forMaster.contains(file.name()) ? masterFiles : taskFiles).add(file);
    }
    jars.addAll(job.shipped().jars());
    List<String> libraryPath = new ArrayList<>(job.shipped().libraryPath());
    if (job.settings().get(Options.WORKER_GPUS) > 0) {
      try (InputStream in = JCudaLibrary.open()) {
        FileStatus file = staging.write(JCudaLibrary.fileName(), in::transferTo);
        taskFiles.add(ShippedFile.of(JCUDA_FOLDER + "/" + JCudaLibrary.fileName(), file, false));
      }
      libraryPath.add(JCUDA_FOLDER);
    }
    JobSpec spec =
        new JobSpec(
            staging.folder().getName(),
            job.name(),
            UserGroupInformation.getCurrentUser().getShortUserName(),
            job.settings().values(),
            job.type(),
            job.command(),
            staging.folder().toString(),
            job.fingerprint(),
            masterFiles,
            taskFiles,
            streamedFiles(),
            jars.stream().map(LocalizedFile::name).toList(),
            libraryPath,
            kerberos,
            ShippedSettings.of(job.config().jobConf()));
    staging.write(JobFiles.SPEC, out -> out.write(Json.pretty(spec).getBytes(UTF_8)));
    return spec;
  }

  /**
   * Through the cache, so that only a release's first job uploads it, and nodes keep it. A user who
   * gives {@code --staging-dir} needs no other folder for a plain job, so it is staged if the cache
   * may be out of the nodes' reach, or cannot be written.
   */
  private ShippedFile shipRuntime(WeftJar jar) throws IOException {
    URI shared = staging.fs().getUri();
    try {
      FileCache cache = FileCache.of(job.config());
      if (cache.fs().getUri().equals(shared)
          && !shared.getScheme().equals("file")
          && Folders.hasAtomicRename(job.config().conf(), cache.folder())
          && cache.isSafeFor(staging.owner())) {
        FileStatus cached = cache.put(jar.runtime(), jar.runtimeSha256(), ".jar");
        return ShippedFile.of(JobFiles.localized(JobFiles.JAR), cached, true);
      }
    } catch (IOException unwritable) {
      // If the file system itself is down, staging fails too, and says so.
    }
    return stage(JobFiles.JAR, jar.runtime()::copyTo);
  }

  /** A file that only this machine has is copied to the staging folder. */
  private Map<String, String> streamedFiles() throws IOException {
    boolean sharesLocalFiles =
        FileSystem.getDefaultUri(job.config().conf()).getScheme().equals("file");
    Map<String, String> uris = new TreeMap<>();
    for (LocalizedFile file : job.streamedFiles()) {
      FileStatus source =
          file.isLocal() && !sharesLocalFiles
              ? staging.write(
                  "streamed-" + uris.size(), out -> file.copyTo(job.config().conf(), out))
              : file.source();
      uris.put(file.name(), source.getPath().toString());
    }
    return uris;
  }

  private ShippedFile stage(String name, Content content) throws IOException {
    return ShippedFile.of(JobFiles.localized(name), staging.write(name, content), false);
  }

  /**
   * Makes a file available to the nodes. One that they can already fetch stays where it is, a large
   * local one goes to the cache, and any other is copied to the staging folder.
   */
  private ShippedFile ship(LocalizedFile file, int number) throws IOException {
    boolean isFile = file.source().isFile();
    // A NodeManager names its copy after the source.
    if (isFile
        && !file.isLocal()
        && ShippedFile.isSafeForYarn(file.source().getPath().getName())
        && canNodesFetch(file)) {
      return ShippedFile.of(file.name(), file.source(), file.packing(), true);
    }
    // The copy's name keeps only the ending, by which YARN picks how to unpack an archive.
    String ending = LocalizedFile.archiveEnding(file.source().getPath()).orElse("");
    boolean cached =
        isFile
            && file.isLocal()
            && file.source().getLen() >= FileCache.SMALLEST_BYTES
            && FileCache.of(job.config()).isSafeFor(staging.owner());
    FileStatus copy =
        cached
            ? FileCache.of(job.config())
                .put(
                    MoreFiles.asByteSource(file.localFile().toPath()),
                    job.shipped().contentHash(file),
                    ending)
            : staging.write(
                "shipped-" + number + ending, out -> file.copyTo(job.config().conf(), out));
    return ShippedFile.of(file.name(), copy, file.packing(), cached);
  }

  /**
   * Whether the NodeManagers can fetch a remote file. That is assumed, except of a saved model on
   * an object store, for which only the job may have credentials.
   */
  private boolean canNodesFetch(LocalizedFile file) throws IOException {
    Configuration conf = job.config().conf();
    return !job.savedModelFiles().contains(file)
        || Folders.hasAtomicRename(conf, Folders.resolve(conf, file.source().getPath()));
  }
}
