package io.weft.client.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.io.ByteSource;
import com.google.common.io.Resources;
import io.weft.boot.RuntimeJar;
import io.weft.client.cli.CommandException;
import java.io.File;
import java.io.IOException;
import java.net.URL;

/**
 * The {@code weft.jar} that this command runs from.
 *
 * @param runtime the {@link RuntimeJar} in it, which is what containers run
 */
public record WeftJar(File file, ByteSource runtime, HashCode runtimeSha256) {
  public static WeftJar find() throws IOException {
    File file = RuntimeJar.outerJar().orElse(null);
    URL runtime = RuntimeJar.location();
    URL checksum = RuntimeJar.checksum();
    if (file == null || runtime == null || checksum == null) {
      throw CommandException.refused(
          "Weft is not running from weft.jar, so it has no jar to send to the nodes. Use bin/weft"
              + " or yarn jar weft.jar.");
    }
    return new WeftJar(
        file,
        Resources.asByteSource(runtime),
        HashCode.fromString(Resources.toString(checksum, UTF_8).strip()));
  }
}
