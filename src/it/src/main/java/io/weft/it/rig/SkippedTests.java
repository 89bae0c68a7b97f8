package io.weft.it.rig;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * Prints each test that a build skipped, with its reason. Maven itself only counts them. The last
 * module runs this at the end of {@code mvn verify}, on the reports of every module.
 */
public final class SkippedTests {
  private SkippedTests() {}

  /** The arguments are the repository's root, and the instant at which the build began. */
  public static void main(String[] args)
      throws IOException, ParserConfigurationException, SAXException {
    List<String> skipped = since(Instant.parse(args[1]), Path.of(args[0]));
    System.out.println("Skipped tests: " + skipped.size());
    skipped.forEach(test -> System.out.println("  " + test));
  }

  /** One line for each skipped test. Reports from before {@code began} are an earlier build's. */
  static List<String> since(Instant began, Path root)
      throws IOException, ParserConfigurationException, SAXException {
    List<String> skipped = new ArrayList<>();
    for (File report : reportsUnder(root)) {
      if (report.lastModified() >= began.toEpochMilli()) {
        NodeList skips =
            DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(report)
                .getElementsByTagName("skipped");
        for (int i = 0; i < skips.getLength(); i++) {
          skipped.add(describe((Element) skips.item(i)));
        }
      }
    }
    return skipped;
  }

  /** Looks no further into a module's {@code target}, where the clusters keep their files. */
  private static List<File> reportsUnder(Path root) throws IOException {
    List<File> reports = new ArrayList<>();
    try (Stream<Path> poms = Files.find(root, 3, (file, attributes) -> file.endsWith("pom.xml"))) {
      for (Path pom : poms.toList()) {
        for (String folder : List.of("target/surefire-reports", "target/failsafe-reports")) {
          File[] found =
              pom.resolveSibling(folder).toFile().listFiles((in, name) -> name.startsWith("TEST-"));
          reports.addAll(found == null ? List.of() : List.of(found));
        }
      }
    }
    return reports.stream().sorted().toList();
  }

  /** The reason is an attribute for an ignored test, and heads a stack trace for an assumption. */
  private static String describe(Element skip) {
    Element test = (Element) skip.getParentNode();
    String reason =
        skip.hasAttribute("message")
            ? skip.getAttribute("message")
            : skip.getTextContent().strip().replaceFirst("^\\S*Exception: ", "");
    return "%s#%s: %s"
        .formatted(
            test.getAttribute("classname"),
            test.getAttribute("name"),
            reason.lines().findFirst().orElse("It gives no reason."));
  }
}
