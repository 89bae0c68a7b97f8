package io.weft.it.versions;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.reflect.TypeToken;
import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.weft.it.rig.Build;
import io.weft.it.rig.Platform;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/**
 * Whatever Weft uses of the cluster's class path is there in each Hadoop from 3.1 to 3.5, also on
 * paths that no job of {@link PlatformsIT} takes. That includes what it uses through Parquet, the
 * one bundled library that calls Hadoop. No cluster.
 */
@RunWith(Parameterized.class)
public class LinkageIT {
  /** Parquet's other ways in. Weft opens the files and decompresses the pages itself. */
  private static final String UNUSED = ".*\\.parquet\\..*\\.(HadoopInputFile|DirectCodecFactory).*";

  private static Set<JavaClass> used;

  @Parameterized.Parameter public String version;

  private URLClassLoader hadoop;

  @Parameterized.Parameters(name = "Hadoop {0}")
  public static List<String> versions() {
    return List.of("3.1.1", "3.2.1", "3.3.6", "3.5.0");
  }

  @BeforeClass
  public static void readTheJar() throws IOException {
    JavaClasses classes;
    try (JarFile jar = new JarFile(Build.RUNTIME_JAR.toFile())) {
      classes =
          new ClassFileImporter()
              .withImportOption(
                  location ->
                      location.contains("!/io/weft/")
                          && (!location.contains("/shaded/")
                              || location.contains("/org/apache/parquet/")))
              .importJar(jar);
    }
    used = new HashSet<>();
    Deque<JavaClass> waiting = new ArrayDeque<>();
    classes.stream().filter(LinkageIT::isOwn).forEach(waiting::add);
    while (!waiting.isEmpty()) {
      JavaClass type = waiting.pop();
      if (classes.contain(type.getName()) && used.add(type)) {
        type.getDirectDependenciesFromSelf().stream()
            .map(Dependency::getTargetClass)
            .filter(target -> isOwn(type) || !target.getName().matches(UNUSED))
            .forEach(waiting::add);
      }
    }
  }

  @Before
  public void openHadoop() throws IOException {
    List<URL> jars = new ArrayList<>();
    for (Path jar : MoreFiles.listFiles(Platform.of(version, 17).hadoop())) {
      jars.add(jar.toUri().toURL());
    }
    hadoop = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  @After
  public void closeHadoop() throws IOException {
    hadoop.close();
  }

  @Test
  public void everyClassIsThere() {
    List<Dependency> uses =
        used.stream()
            .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
            .filter(use -> isTheClusters(use.getTargetClass()))
            .toList();

    assertThat(uses)
        .hasSizeGreaterThan(300)
        .filteredOn(use -> load(use.getTargetClass().getBaseComponentType()).isEmpty())
        .extracting(Dependency::getDescription)
        .isEmpty();
  }

  @Test
  public void everyMethodAndFieldIsThere() {
    List<JavaAccess<?>> accesses =
        used.stream()
            .flatMap(type -> type.getAccessesFromSelf().stream())
            .filter(access -> isTheClusters(access.getTargetOwner()))
            .toList();

    assertThat(accesses)
        .hasSizeGreaterThan(300)
        .filteredOn(access -> !isThere(access.getTarget()))
        .extracting(JavaAccess::getDescription)
        .isEmpty();
  }

  private static boolean isOwn(JavaClass type) {
    return !type.getName().startsWith("io.weft.shaded.");
  }

  private static boolean isTheClusters(JavaClass type) {
    return type.getBaseComponentType().getName().matches("org\\.(apache|slf4j)\\..*");
  }

  private Optional<Class<?>> load(JavaClass type) {
    try {
      return Optional.of(Class.forName(type.getName(), false, hadoop));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    }
  }

  private boolean isThere(AccessTarget target) {
    return load(target.getOwner()).stream()
        .flatMap(
            owner ->
                target.getName().equals("<init>")
                    ? Stream.<Class<?>>of(owner)
                    : Stream.<Class<?>>concat(
                        TypeToken.of(owner).getTypes().rawTypes().stream(),
                        Stream.of(Object.class)))
        .flatMap(type -> declarations(type, target))
        .anyMatch(member -> (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0);
  }

  private static Stream<? extends Member> declarations(Class<?> type, AccessTarget target) {
    if (!(target instanceof AccessTarget.CodeUnitAccessTarget call)) {
      String fieldType = ((AccessTarget.FieldAccessTarget) target).getRawType().getName();
      return Stream.of(type.getDeclaredFields())
          .filter(field -> field.getName().equals(target.getName()))
          .filter(field -> field.getType().getName().equals(fieldType));
    }
    Stream<? extends Executable> named =
        call.getName().equals("<init>")
            ? Stream.of(type.getDeclaredConstructors())
            : Stream.of(type.getDeclaredMethods())
                .filter(
                    method ->
                        method.getName().equals(call.getName())
                            && method
                                .getReturnType()
                                .getName()
                                .equals(call.getRawReturnType().getName()));
    List<String> parameters = call.getRawParameterTypes().stream().map(JavaClass::getName).toList();
    return named.filter(
        code ->
            Stream.of(code.getParameterTypes()).map(Class::getName).toList().equals(parameters));
  }
}
