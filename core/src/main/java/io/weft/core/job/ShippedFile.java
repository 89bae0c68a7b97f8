package io.weft.core.job;

import org.apache.hadoop.fs.FileStatus;

/**
 * An entry of YARN's distributed cache.
 *
 * @param name where it appears in a container's working folder; it may lie in a subfolder
 * @param archive whether YARN unpacks it into a folder of that name
 */
public record ShippedFile(String name, String uri, boolean archive, long length, long modified) {
  public static ShippedFile of(String name, FileStatus file, boolean archive) {
    return new ShippedFile(
        name,
        file.getPath().toUri().toString(),
        archive,
        file.getLen(),
        file.getModificationTime());
  }
}
