package io.weft.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;

/**
 * The random key that a job's processes share. It travels in YARN's credentials and is never sent.
 */
public final class JobSecret {
  private static final String ALIAS = "weft.job.secret";
  private static final String TOKEN_FILE_VARIABLE = "HADOOP_TOKEN_FILE_LOCATION";

  private final byte[] key;

  private JobSecret(byte[] key) {
    this.key = key;
  }

  public static JobSecret random() {
    byte[] key = new byte[32];
    new SecureRandom().nextBytes(key);
    return new JobSecret(key);
  }

  public static JobSecret from(Credentials credentials) throws IOException {
    byte[] key = credentials.getSecretKey(new Text(ALIAS));
    if (key == null) {
      throw new IOException("The credentials hold no secret of a Weft job.");
    }
    return new JobSecret(key);
  }

  /** Reads the credentials file that YARN gives a container, without the cost of a Hadoop login. */
  public static JobSecret ofThisContainer() throws IOException {
    String file = System.getenv(TOKEN_FILE_VARIABLE);
    if (file == null) {
      throw new IOException(TOKEN_FILE_VARIABLE + " is not set: this is not a YARN container.");
    }
    Credentials credentials = new Credentials();
    try (DataInputStream in = new DataInputStream(Files.newInputStream(Path.of(file)))) {
      credentials.readTokenStorageStream(in);
    }
    return from(credentials);
  }

  public void addTo(Credentials credentials) {
    credentials.addSecretKey(new Text(ALIAS), key.clone());
  }

  /**
   * The side's name is signed too, so that one end's proof cannot be played back as the other's.
   */
  byte[] sign(String side, byte[] listenerNonce, byte[] dialerNonce) {
    Hasher mac = Hashing.hmacSha256(key).newHasher();
    return mac.putString(side, UTF_8)
        .putBytes(listenerNonce)
        .putBytes(dialerNonce)
        .hash()
        .asBytes();
  }
}
