package io.weft.core.jvm;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Hadoop's files of defaults, such as {@code core-default.xml}, without their descriptions.
 * Hadoop's clients parse each of them up to ten times as they start, and the descriptions are over
 * two thirds of the text. Safe for any thread.
 */
final class HadoopDefaults {
  private static final Set<String> FILES =
      Set.of("core-default.xml", "hdfs-default.xml", "yarn-default.xml", "mapred-default.xml");
  private static final String DESCRIPTION = "<description>";

  private final Map<String, URL> shortened = new HashMap<>();

  /** The resource of this name, shortened if it is such a file. */
  URL shorten(String name, URL resource) {
    if (!FILES.contains(name)) {
      return resource;
    }
    synchronized (shortened) {
      if (!shortened.containsKey(name)) {
        try (InputStream in = resource.openStream()) {
          // Any charset of which ASCII is a part passes through this one unchanged.
          String text =
              withoutDescriptions(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
          shortened.put(
              name,
              new URL(
                  null,
                  resource.toString(),
                  new Serving(text.getBytes(StandardCharsets.ISO_8859_1))));
        } catch (IOException unreadable) {
          return resource;
        }
      }
      return shortened.get(name);
    }
  }

  /** Comments and CDATA sections are kept whole, whatever tags they hold. */
  static String withoutDescriptions(String xml) {
    StringBuilder kept = new StringBuilder(xml.length() / 3);
    int copied = 0;
    for (int at = xml.indexOf('<'); at >= 0; at = at < 0 ? at : xml.indexOf('<', at + 1)) {
      if (xml.startsWith("<!", at)) {
        at = xml.indexOf(xml.startsWith("<!--", at) ? "-->" : "]]>", at);
      } else if (xml.startsWith(DESCRIPTION, at)) {
        int next = xml.indexOf('<', at + 1);
        // One with markup in it stays.
        if (xml.startsWith("</description>", next)) {
          kept.append(xml.substring(copied, at));
          copied = next + DESCRIPTION.length() + 1;
          at = next;
        }
      }
    }
    return kept.append(xml.substring(copied)).toString();
  }

  private static final class Serving extends URLStreamHandler {
    private final byte[] content;

    Serving(byte[] content) {
      this.content = content;
    }

    @Override
    protected URLConnection openConnection(URL url) {
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() {
          return new ByteArrayInputStream(content);
        }
      };
    }
  }
}
