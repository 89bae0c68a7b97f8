package io.weft.core.job;

import org.apache.hadoop.fs.FileStatus;

/**
 * An entry of YARN's distributed cache.
 *
 * @param name where it appears in a container's working folder; it may lie in a subfolder
 * @param archive whether YARN unpacks it into a folder of that name
 * @param lasting whether later jobs may use it too, so that a node should keep its copy
 */
public record ShippedFile(
    String name, String uri, boolean archive, boolean lasting, long length, long modified) {
  public static ShippedFile of(String name, FileStatus file, boolean archive, boolean lasting) {
    return new ShippedFile(
        name,
        file.getPath().toUri().toString(),
        archive,
        lasting,
        file.getLen(),
        file.getModificationTime());
  }
}
