package io.weft.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/**
 * The random key that a job's processes share and, if the job encrypts, their identity in TLS. They
 * travel in YARN's credentials and are never sent.
 */
public final class JobSecret {
  private static final String ALIAS = "weft.job.secret";
  private static final String TLS_KEY = "weft.tls.key";
  private static final String TLS_CERTIFICATE = "weft.tls.certificate";
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final byte[] key;
  private final @Nullable TlsIdentity tls;

  private JobSecret(byte[] key, @Nullable TlsIdentity tls) {
    this.key = key;
    this.tls = tls;
  }

  public static JobSecret random() {
    return new JobSecret(randomBytes(32), null);
  }

  /** The same secret, for a job whose links are encrypted. */
  public JobSecret withTls() throws IOException {
    return new JobSecret(key, TlsIdentity.generate());
  }

  public static JobSecret from(Credentials credentials) throws IOException {
    byte[] key = credentials.getSecretKey(new Text(ALIAS));
    if (key == null) {
      throw new IOException("The credentials hold no secret of a Weft job.");
    }
    byte[] tlsKey = credentials.getSecretKey(new Text(TLS_KEY));
    return new JobSecret(
        key,
        tlsKey == null
            ? null
            : new TlsIdentity(tlsKey, credentials.getSecretKey(new Text(TLS_CERTIFICATE))));
  }

  public static JobSecret ofThisContainer() throws IOException {
    return from(TokenFile.read());
  }

  public void addTo(Credentials credentials) {
    credentials.addSecretKey(new Text(ALIAS), key.clone());
    if (tls != null) {
      credentials.addSecretKey(new Text(TLS_KEY), tls.key());
      credentials.addSecretKey(new Text(TLS_CERTIFICATE), tls.certificate());
    }
  }

  /** Encrypts delegation tokens, so that they can cross a link that is not encrypted itself. */
  public String seal(Credentials tokens) {
    byte[] nonce = randomBytes(NONCE_BYTES);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(TokenFile.bytesOf(tokens));
      return Base64.getEncoder().encodeToString(Bytes.concat(nonce, sealed));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws {@link MalformedFrameException} for text that this secret has not sealed. */
  public Credentials unseal(String text) {
    try {
      byte[] sealed = Base64.getDecoder().decode(text);
      Cipher cipher = cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(sealed, NONCE_BYTES));
      return TokenFile.parse(cipher.doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new MalformedFrameException(e);
    }
  }

  Optional<TlsIdentity> tls() {
    return Optional.ofNullable(tls);
  }

  /**
   * The side's name is signed too, so that one end's proof cannot be played back as the other's.
   */
  byte[] sign(String side, byte[] listenerNonce, byte[] dialerNonce) {
    return Hmac.sha256(key, Bytes.concat(side.getBytes(UTF_8), listenerNonce, dialerNonce));
  }

  private Cipher cipher(int mode, byte[] nonce) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(sign("weft tokens", new byte[0], new byte[0]), "AES"),
        new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }

  static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
