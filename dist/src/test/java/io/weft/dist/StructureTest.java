package io.weft.dist;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.gson.JsonParseException;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Timer;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.Test;

/** The shape of the code that goes into {@code weft.jar}. */
public class StructureTest {
  private static final JavaClasses WEFT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.weft");

  private static final String COORDINATOR = "io.weft.am.coordinator..";
  private static final String AGENT = "io.weft.container.agent..";

  @Test
  public void packagesFormNoCycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(WEFT);
  }

  @Test
  public void theCoordinatorUsesOnlyValuesAndCollections() {
    noClasses()
        .that()
        .resideInAPackage(COORDINATOR)
        .should()
        .dependOnClassesThat()
        .resideOutsideOfPackages(
            COORDINATOR,
            "io.weft.api",
            "io.weft.core..",
            "java.lang..",
            "java.time",
            "java.util",
            "java.util.function",
            "java.util.stream",
            "com.google.common.collect",
            "com.google.common.primitives",
            "com.google.common.base",
            "com.google.errorprone.annotations",
            "org.jspecify..")
        .check(WEFT);
  }

  @Test
  public void theAgentUsesOnlyValuesAndCollections() {
    noClasses()
        .that()
        .resideInAPackage(AGENT)
        .should()
        .dependOnClassesThat(
            resideOutsideOfPackages(
                    AGENT,
                    "io.weft.core..",
                    "java.lang..",
                    "java.time",
                    "java.util",
                    "java.util.function",
                    "java.util.stream",
                    "org.slf4j",
                    "com.google.errorprone.annotations",
                    "org.jspecify..")
                .and(
                    not(
                        belongToAnyOf(
                            IOException.class,
                            UncheckedIOException.class,
                            Executor.class,
                            JsonParseException.class))))
        .check(WEFT);
  }

  @Test
  public void theCoordinatorAndTheAgentHaveNoThreadClockOrRandomnessOfTheirOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(COORDINATOR, AGENT)
        .should()
        .dependOnClassesThat(
            belongToAnyOf(
                Thread.class,
                System.class,
                Runtime.class,
                ProcessBuilder.class,
                Random.class,
                Timer.class,
                Instant.class,
                Clock.class,
                Stopwatch.class,
                UUID.class))
        .orShould()
        .callMethod(Math.class, "random")
        .check(WEFT);
  }

  @Test
  public void nothingThatTheCoordinatorOrTheAgentUsesReachesHadoopAFileOrASocket() {
    noClasses()
        .that()
        .resideInAnyPackage(COORDINATOR, AGENT)
        .should()
        .transitivelyDependOnClassesThat(
            resideInAnyPackage(
                "org.apache.hadoop..",
                "io.netty.channel..",
                "java.net..",
                "java.nio.file..",
                "java.nio.channels.."))
        .check(WEFT);
  }

  @Test
  public void everyPackageIsSmallAndSaysWhatItIsFor() throws IOException {
    Map<Path, List<Path>> packages = sources().stream().collect(groupingBy(Path::getParent));
    assertThat(packages).hasSizeGreaterThan(20);
    packages.forEach(
        (folder, files) -> {
          assertThat(files.size()).as("the files in %s", folder).isLessThanOrEqualTo(25);
          assertThat(folder.resolve("package-info.java")).exists();
        });
  }

  @Test
  public void noTwoClassesShareAName() throws IOException {
    assertThat(sources().stream().map(file -> file.getFileName().toString()))
        .filteredOn(name -> !name.equals("package-info.java"))
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  /** The product's source files, which are those of the modules at the top of the repository. */
  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    try (DirectoryStream<Path> modules = Files.newDirectoryStream(Path.of(".."))) {
      for (Path module : modules) {
        Path root = module.resolve("src/main/java");
        if (Files.isDirectory(root) && !module.endsWith("bench")) {
          try (Stream<Path> files = Files.walk(root)) {
            files.filter(Files::isRegularFile).forEach(sources::add);
          }
        }
      }
    }
    return sources;
  }

  @Test
  public void noStaticFieldChanges() {
    fields().that().areStatic().should().beFinal().check(WEFT);
  }
}
