package io.weft.client;

import io.weft.core.net.JobSecret;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.client.util.YarnClientUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** Gathers the credentials that a job's containers run with. */
final class Tokens {
  private Tokens() {}

  /** The job's secret and, on a secure cluster, a token for each file system that it touches. */
  static Credentials of(Job job, Staging staging, JobSecret secret) throws IOException {
    Credentials credentials = new Credentials();
    if (UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      user.getCredentials()
          .getTokenMap()
          .forEach(
              (alias, token) -> {
                // A launcher such as Oozie's is itself a master; that token is no use to another.
                if (!token.getKind().equals(AMRMTokenIdentifier.KIND_NAME)) {
                  credentials.addToken(alias, token);
                }
              });
      // It takes a Kerberos ticket to get a token. Whoever has only tokens passes those on.
      if (Objects.requireNonNullElse(user.getRealUser(), user).hasKerberosCredentials()) {
        fetch(job, staging, credentials);
      }
    }
    secret.addTo(credentials);
    return credentials;
  }

  private static void fetch(Job job, Staging staging, Credentials credentials) throws IOException {
    String renewer = YarnClientUtils.getRmPrincipal(job.conf());
    if (renewer == null) {
      throw CommandException.refused(
          "This cluster uses Kerberos, but %s is not set, so YARN could not renew the job's tokens. Set it in yarn-site.xml."
              .formatted(YarnConfiguration.RM_PRINCIPAL));
    }
    List<Path> touched = new ArrayList<>(job.folders().both());
    touched.add(staging.folder());
    touched.add(FileCache.of(job.invocation()).folder());
    job.payload().inputs().forEach(input -> touched.addAll(input.paths()));
    job.parcels().forEach(parcel -> touched.add(parcel.source().getPath()));
    for (Path path : touched) {
      // Asks only for tokens that the credentials lack.
      path.getFileSystem(job.conf()).addDelegationTokens(renewer, credentials);
    }
  }
}
