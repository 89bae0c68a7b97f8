package io.weft.client.cli;

import com.google.common.base.Throwables;
import io.weft.core.HumanReadable;
import io.weft.core.job.Diagnostics;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.UserGroupInformation.AuthenticationMethod;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;

/**
 * Logs this process in to Kerberos, if it was given a keytab. Hadoop keeps the login in static
 * fields.
 */
public final class KerberosLogin {
  /** A keytab has some hundred bytes for each key, and YARN stores it with the application. */
  private static final long MOST_KEYTAB_BYTES = 1 << 16;

  private KerberosLogin() {}

  /**
   * Runs a command as the keytab's principal if one is given, and otherwise as the current user. It
   * must be called before any file system or YARN is used.
   */
  public static ExitCode runAs(ClientConfig config, PrivilegedExceptionAction<ExitCode> command)
      throws IOException {
    logIn(config);
    // A launcher such as Oozie's calls Weft inside a doAs of its own, so a login alone would not
    // change the current user.
    UserGroupInformation user =
        config.settings().has(Options.KEYTAB)
            ? UserGroupInformation.getLoginUser()
            : UserGroupInformation.getCurrentUser();
    try {
      return user.doAs(command);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  private static void logIn(ClientConfig config) throws IOException {
    boolean secure =
        SecurityUtil.getAuthenticationMethod(config.conf()) != AuthenticationMethod.SIMPLE;
    if (secure && !UserGroupInformation.isSecurityEnabled()) {
      // Hadoop reads its security settings from the class path, which here lacks the cluster's
      // files.
      UserGroupInformation.setConfiguration(config.conf());
    }
    Settings settings = config.settings();
    if (settings.has(Options.PRINCIPAL) != settings.has(Options.KEYTAB)) {
      throw new BadSettingException("--principal and --keytab go together. Give both, or neither.");
    }
    if (settings.has(Options.KEYTAB) && secure) {
      logInWithKeytab(settings.get(Options.PRINCIPAL), new File(settings.get(Options.KEYTAB)));
    } else if (secure) {
      adoptTokenOwnersName();
    } else if (settings.has(Options.KEYTAB)) {
      throw new BadSettingException(
          "--principal is given, but this cluster does not use Kerberos:"
              + " hadoop.security.authentication is simple. Check HADOOP_CONF_DIR, or leave it"
              + " out.");
    }
  }

  private static void logInWithKeytab(String principal, File keytab) {
    if (!keytab.isFile() || !keytab.canRead() || keytab.length() > MOST_KEYTAB_BYTES) {
      throw new BadSettingException(
          "--keytab %s is not a local file of at most %s that you can read."
              .formatted(keytab, HumanReadable.size(MOST_KEYTAB_BYTES)));
    }
    try {
      UserGroupInformation.loginUserFromKeytab(principal, keytab.getAbsolutePath());
    } catch (IOException e) {
      throw CommandException.refused(
          "Cannot log in as %s with %s: %s. Check with klist -kt that the keytab has that principal."
              .formatted(principal, keytab, Diagnostics.brief(Throwables.getRootCause(e)).strip()));
    }
  }

  /**
   * If this process has delegation tokens but no Kerberos ticket, makes it act as the tokens'
   * owner. Hadoop would otherwise use the local account's name, and so the wrong home folder.
   */
  private static void adoptTokenOwnersName() throws IOException {
    UserGroupInformation local = UserGroupInformation.getLoginUser();
    if (local.hasKerberosCredentials() || local.getRealUser() != null) {
      return;
    }
    for (Token<?> token : local.getTokens()) {
      if (token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier id) {
        UserGroupInformation owner =
            UserGroupInformation.createRemoteUser(id.getOwner().toString());
        owner.addCredentials(local.getCredentials());
        UserGroupInformation.setLoginUser(owner);
        return;
      }
    }
  }
}
