package io.weft.am.yarn;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.jspecify.annotations.Nullable;

/**
 * Sets up HTTPS for the web port, with the keys that YARN gives a master if {@code
 * yarn.resourcemanager.application-https.policy} asks for that.
 */
final class ProxyTls {
  private ProxyTls() {}

  /**
   * Null if YARN gave no keys. Otherwise only YARN's proxy can connect, since it alone has a
   * trusted key.
   */
  static @Nullable SslContext ofThisContainer() throws IOException {
    String password = System.getenv(ApplicationConstants.KEYSTORE_PASSWORD_ENV_NAME);
    if (password == null) {
      return null;
    }
    try {
      KeyManagerFactory own =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      own.init(
          store(ApplicationConstants.KEYSTORE_FILE_LOCATION_ENV_NAME, password),
          password.toCharArray());
      TrustManagerFactory trusted =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trusted.init(
          store(
              ApplicationConstants.TRUSTSTORE_FILE_LOCATION_ENV_NAME,
              System.getenv(ApplicationConstants.TRUSTSTORE_PASSWORD_ENV_NAME)));
      return SslContextBuilder.forServer(own)
          .sslProvider(SslProvider.JDK)
          .trustManager(trusted)
          .clientAuth(ClientAuth.REQUIRE)
          .build();
    } catch (GeneralSecurityException e) {
      throw new IOException("The keys that YARN gave the master cannot be read.", e);
    }
  }

  private static KeyStore store(String variable, String password)
      throws IOException, GeneralSecurityException {
    return KeyStore.getInstance(new File(System.getenv(variable)), password.toCharArray());
  }
}
