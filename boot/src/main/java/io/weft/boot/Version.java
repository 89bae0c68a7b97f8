package io.weft.boot;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** The release that this code belongs to. */
public final class Version {
  /**
   * Read from a resource, because the copy of the jar that {@code yarn jar} unpacks has no
   * manifest.
   */
  public static final String CURRENT = read();

  private Version() {}

  /**
   * Not by a {@code ResourceBundle}, whose search for translations opens every jar on the class
   * path.
   */
  private static String read() {
    Properties properties = new Properties();
    try (InputStream in = Version.class.getResourceAsStream("version.properties")) {
      properties.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties.getProperty("version");
  }
}
