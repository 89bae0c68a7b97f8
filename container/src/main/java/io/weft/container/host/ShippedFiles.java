package io.weft.container.host;

import com.google.common.io.MoreFiles;
import io.weft.core.job.ShippedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Puts in the working folder the shipped files that YARN could not: folders, and unusual names. */
public final class ShippedFiles {
  private ShippedFiles() {}

  public static void putInPlace(List<ShippedFile> files) throws IOException {
    for (ShippedFile file : files) {
      if (!file.localizedName().equals(file.name())) {
        Path localized = Path.of(file.localizedName()).toAbsolutePath();
        Path target = Path.of(file.name()).toAbsolutePath();
        MoreFiles.createParentDirectories(target);
        if (file.packing() == ShippedFile.Packing.FOLDER) {
          unpack(localized, target);
        } else {
          Files.createSymbolicLink(target, localized);
        }
      }
    }
  }

  /** Every file may be run, as every file that YARN localizes may. */
  private static void unpack(Path zip, Path into) throws IOException {
    Files.createDirectories(into);
    try (ZipFile packed = new ZipFile(zip.toFile())) {
      for (ZipEntry entry : Collections.list(packed.entries())) {
        Path file = into.resolve(entry.getName());
        if (entry.isDirectory()) {
          Files.createDirectories(file);
        } else {
          try (InputStream in = packed.getInputStream(entry)) {
            Files.copy(in, file);
          }
          Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        }
      }
    }
  }
}
