package io.weft.boot;

import java.util.ResourceBundle;

/** The release that this code belongs to. */
public final class Version {
  /** Not from the manifest, which the copy that {@code yarn jar} unpacks does not have. */
  public static final String CURRENT =
      ResourceBundle.getBundle("io.weft.boot.version").getString("version");

  private Version() {}
}
