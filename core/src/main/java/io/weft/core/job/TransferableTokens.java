package io.weft.core.job;

import java.util.List;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** The part of a process's credentials that it may pass on to a container. */
public final class TransferableTokens {
  private TransferableTokens() {}

  /**
   * A copy with no secret key, and without the token by which a master talks to the
   * ResourceManager. It copies all and then removes, so that the other tokens keep their aliases:
   * Hadoop before 3.3 has no way to list those.
   */
  public static Credentials of(Credentials all) {
    Credentials copy = new Credentials(all);
    copy.getAllTokens().removeIf(token -> token.getKind().equals(AMRMTokenIdentifier.KIND_NAME));
    List.copyOf(copy.getAllSecretKeys()).forEach(copy::removeSecretKey);
    return copy;
  }
}
