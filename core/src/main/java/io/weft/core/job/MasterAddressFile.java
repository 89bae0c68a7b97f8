package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.net.Address;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * How agents find the newest master: each attempt leaves an empty file in the staging folder, with
 * its address in the name. Neither writing nor reading that needs a DataNode, which may have
 * vanished together with the last master.
 */
public final class MasterAddressFile {
  private static final Pattern NAME = Pattern.compile("master-(\\d{1,9})-(\\d{1,5})-(.+)");

  private MasterAddressFile() {}

  public static String nameOf(MasterAddress master) {
    return "master-%s-%s-%s"
        .formatted(
            master.attempt(),
            master.address().port(),
            URLEncoder.encode(master.address().host(), UTF_8));
  }

  /**
   * Empty if no master has announced itself.
   *
   * @throws FileNotFoundException if the staging folder is gone, and so the job has ended
   */
  public static Optional<MasterAddress> newestIn(Configuration conf, Path staging)
      throws IOException {
    return Arrays.stream(staging.getFileSystem(conf).listStatus(staging))
        .map(entry -> NAME.matcher(entry.getPath().getName()))
        .filter(Matcher::matches)
        .map(
            name ->
                new MasterAddress(
                    Integer.parseInt(name.group(1)),
                    new Address(
                        URLDecoder.decode(name.group(3), UTF_8), Integer.parseInt(name.group(2)))))
        .max(Comparator.comparingInt(MasterAddress::attempt));
  }
}
