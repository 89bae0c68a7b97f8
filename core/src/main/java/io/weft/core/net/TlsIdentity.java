package io.weft.core.net;

import com.google.common.base.Splitter;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLException;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.util.Shell;

/** A key and its certificate, which every process of one job has, and which alone they trust. */
record TlsIdentity(byte[] key, byte[] certificate) {
  private static final String ALIAS = "weft";

  /** The store lives for a moment in a private folder, and keytool insists on a password. */
  private static final String NO_PASSWORD = "unused";

  private static final Duration KEYTOOL_DEADLINE = Duration.ofMinutes(1);

  /** The JDK makes certificates only through its keytool. */
  static TlsIdentity generate() throws IOException {
    Path folder = Files.createTempDirectory("weft-");
    File store = folder.resolve("store").toFile();
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
    command.addAll(
        Splitter.on(' ')
            .splitToList("-genkeypair -keyalg EC -dname CN=weft -startdate -1d -validity 36500"));
    command.addAll(
        List.of("-alias", ALIAS, "-storepass", NO_PASSWORD, "-keystore", store.toString()));
    try {
      new Shell.ShellCommandExecutor(
              command.toArray(String[]::new), null, null, KEYTOOL_DEADLINE.toMillis())
          .execute();
      KeyStore made = KeyStore.getInstance(store, NO_PASSWORD.toCharArray());
      return new TlsIdentity(
          made.getKey(ALIAS, NO_PASSWORD.toCharArray()).getEncoded(),
          made.getCertificate(ALIAS).getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IOException("keytool made no usable key for --encrypt.", e);
    } finally {
      FileUtil.fullyDelete(folder.toFile());
    }
  }

  SslContext context(boolean dialing) {
    try {
      PrivateKey own = KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key));
      X509Certificate both =
          (X509Certificate)
              CertificateFactory.getInstance("X.509")
                  .generateCertificate(new ByteArrayInputStream(certificate));
      SslContextBuilder builder =
          dialing
              ? SslContextBuilder.forClient().keyManager(own, both)
              : SslContextBuilder.forServer(own, both).clientAuth(ClientAuth.REQUIRE);
      return builder.sslProvider(SslProvider.JDK).protocols("TLSv1.3").trustManager(both).build();
    } catch (GeneralSecurityException | SSLException e) {
      throw new IllegalStateException("This Java cannot set up TLS for --encrypt.", e);
    }
  }
}
