package io.weft.core;

import java.util.Objects;

/** The release that this code belongs to. */
public final class Version {
  /** From the jar's manifest; "unpackaged" when run from class files. */
  public static final String CURRENT =
      Objects.requireNonNullElse(
          Version.class.getPackage().getImplementationVersion(), "unpackaged");

  private Version() {}
}
