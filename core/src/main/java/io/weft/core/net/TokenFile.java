package io.weft.core.net;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.hadoop.security.Credentials;

/**
 * The credentials file that YARN gives a container, and that each new process there logs in with.
 */
public final class TokenFile {
  private static final String VARIABLE = "HADOOP_TOKEN_FILE_LOCATION";

  private TokenFile() {}

  /** Reads the file directly, which spares the cost of a Hadoop login. */
  public static Credentials read() throws IOException {
    return parse(Files.readAllBytes(path()));
  }

  /** Puts these tokens in the place of older ones for the same services, in one step. */
  public static void update(Credentials fresh) throws IOException {
    Credentials all = read();
    all.addAll(fresh);
    // A temporary file is readable only by its owner, as the credentials file must be.
    Path draft = Files.createTempFile(requireNonNull(path().getParent()), "tokens-", "");
    Files.move(Files.write(draft, bytesOf(all)), path(), StandardCopyOption.ATOMIC_MOVE);
    // Hadoop's local file system would check the new file against the old one's checksum.
    Files.deleteIfExists(path().resolveSibling("." + path().getFileName() + ".crc"));
  }

  public static byte[] bytesOf(Credentials credentials) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      credentials.writeTokenStorageToStream(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Credentials parse(byte[] bytes) throws IOException {
    Credentials credentials = new Credentials();
    credentials.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(bytes)));
    return credentials;
  }

  private static Path path() throws IOException {
    String file = System.getenv(VARIABLE);
    if (file == null) {
      throw new IOException(VARIABLE + " is not set: this is not a YARN container.");
    }
    return Path.of(file).toAbsolutePath();
  }
}
