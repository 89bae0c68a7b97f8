package io.weft.client.submit;

import io.weft.client.cli.CommandException;
import io.weft.client.job.CheckedJob;
import io.weft.core.job.Kerberos;
import io.weft.core.job.TransferableTokens;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.apache.hadoop.yarn.client.util.YarnClientUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The secrets that YARN starts a job's master with.
 *
 * @param credentials the job's secret and, on a secure cluster, its tokens and any keytab
 * @param kerberos null unless the cluster is secure
 * @param borrowed whether some tokens are the caller's, which YARN must not cancel after the job
 */
record MasterCredentials(Credentials credentials, @Nullable Kerberos kerberos, boolean borrowed) {
  static MasterCredentials of(CheckedJob job, JobSecret secret, Consumer<String> warnings)
      throws IOException {
    Credentials credentials = new Credentials();
    secret.addTo(credentials);
    if (!UserGroupInformation.isSecurityEnabled()) {
      return new MasterCredentials(credentials, null, false);
    }
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Set<FileSystem> used = fileSystemsOf(job);
    // It takes a Kerberos ticket to get a token. Whoever has only tokens passes those on.
    if (Objects.requireNonNullElse(user.getRealUser(), user).hasKerberosCredentials()) {
      String renewer = renewer(job.config().conf());
      for (FileSystem fs : used) {
        fs.addDelegationTokens(renewer, credentials);
      }
    }
    int own = credentials.numberOfTokens();
    credentials.mergeAll(TransferableTokens.of(user.getCredentials()));
    Kerberos kerberos = describe(used, credentials);
    Optional<String> keytab = job.settings().find(Options.KEYTAB);
    if (keytab.isPresent()) {
      credentials.addSecretKey(
          new Text(Kerberos.KEYTAB), Files.readAllBytes(new File(keytab.get()).toPath()));
    } else if (kerberos.tokensExpire() > 0) {
      warnings.accept(
          "The job's delegation tokens expire at %s, and it will fail if it is not done by then. With --principal and --keytab it outlives them."
              .formatted(kerberos.expiry()));
    }
    return new MasterCredentials(credentials, kerberos, credentials.numberOfTokens() > own);
  }

  private static String renewer(Configuration conf) throws IOException {
    String renewer = YarnClientUtils.getRmPrincipal(conf);
    if (renewer == null) {
      throw CommandException.refused(
          "This cluster uses Kerberos, but %s is not set, so YARN could not renew the job's tokens. Set it in yarn-site.xml."
              .formatted(YarnConfiguration.RM_PRINCIPAL));
    }
    return renewer;
  }

  private static Set<FileSystem> fileSystemsOf(CheckedJob job) throws IOException {
    List<Path> paths = new ArrayList<>(job.folders().all());
    paths.add(job.config().folderUnderHome(Options.STAGING_DIR));
    paths.add(job.config().folderUnderHome(Options.CACHE_DIR));
    // A user's own program or trainer may read from the default file system, even if no option
    // names it.
    paths.add(new Path(FileSystem.getDefaultUri(job.config().conf())));
    job.sources().forEach(source -> paths.addAll(source.paths()));
    Set<FileSystem> used = new LinkedHashSet<>();
    for (Path path : paths) {
      used.add(path.getFileSystem(job.config().conf()));
    }
    return used;
  }

  /**
   * Lists the file systems that the job uses, with the lifetime of their token that expires first.
   * Other tokens, such as a launcher's for Hive, may expire with no harm to the job.
   */
  private static Kerberos describe(Set<FileSystem> used, Credentials credentials)
      throws IOException {
    List<String> uris = used.stream().map(fs -> fs.getUri().toString()).distinct().toList();
    Set<String> services = new HashSet<>();
    for (FileSystem fs : used) {
      FileSystem[] mounted =
          Objects.requireNonNullElse(fs.getChildFileSystems(), new FileSystem[] {fs});
      Stream.of(mounted).forEach(each -> services.add(each.getCanonicalServiceName()));
    }
    Kerberos first = new Kerberos(uris, 0, 0);
    for (Token<?> token : credentials.getAllTokens()) {
      if (services.contains(token.getService().toString())
          && token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier id
          && (first.tokensExpire() == 0 || id.getMaxDate() < first.tokensExpire())) {
        first = new Kerberos(uris, id.getIssueDate(), id.getMaxDate());
      }
    }
    return first;
  }
}
