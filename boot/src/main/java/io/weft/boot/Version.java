package io.weft.boot;

import java.util.ResourceBundle;

/** The release that this code belongs to. */
public final class Version {
  /**
   * Read from a resource, because the copy of the jar that {@code yarn jar} unpacks has no
   * manifest.
   */
  public static final String CURRENT =
      ResourceBundle.getBundle("io.weft.boot.version").getString("version");

  private Version() {}
}
