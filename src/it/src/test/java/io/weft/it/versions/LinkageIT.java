package io.weft.it.versions;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.reflect.TypeToken;
import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.weft.it.rig.Build;
import io.weft.it.rig.Platform;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.Test;

/**
 * Whatever Weft calls on the cluster's class path is there in the oldest and the newest Hadoop,
 * also on paths that no job of {@link PlatformsIT} takes. No cluster.
 */
public class LinkageIT {
  @Test
  public void everyMethodAndFieldIsThere() throws Exception {
    List<AccessTarget> targets = usedOfTheCluster();
    assertThat(targets).hasSizeGreaterThan(300);

    for (String version : List.of("3.3.6", "3.5.0")) {
      List<URL> jars = new ArrayList<>();
      for (Path jar : MoreFiles.listFiles(Platform.of(version, 17).hadoop())) {
        jars.add(jar.toUri().toURL());
      }
      try (URLClassLoader hadoop =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        assertThat(targets)
            .filteredOn(target -> !isIn(hadoop, target))
            .as("missing in Hadoop " + version)
            .isEmpty();
      }
    }
  }

  private static List<AccessTarget> usedOfTheCluster() throws IOException {
    try (JarFile jar = new JarFile(Build.WEFT_JAR.toFile())) {
      return new ClassFileImporter()
              .withImportOption(
                  location -> location.contains("/io/weft/") && !location.contains("/shaded/"))
              .importJar(jar)
              .stream()
              .flatMap(type -> type.getAccessesFromSelf().stream())
              .<AccessTarget>map(JavaAccess::getTarget)
              .filter(target -> target.getOwner().getName().matches("org\\.(apache|slf4j)\\..*"))
              .distinct()
              .toList();
    }
  }

  private static boolean isIn(ClassLoader hadoop, AccessTarget target) {
    try {
      Class<?> owner = Class.forName(target.getOwner().getName(), false, hadoop);
      return Stream.concat(
              TypeToken.of(owner).getTypes().rawTypes().stream(), Stream.of(Object.class))
          .anyMatch(type -> declares(type, target));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static boolean declares(Class<?> type, AccessTarget target) {
    if (!(target instanceof AccessTarget.CodeUnitAccessTarget call)) {
      return Stream.of(type.getDeclaredFields())
          .anyMatch(field -> field.getName().equals(target.getName()));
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
    return named.anyMatch(
        code ->
            Stream.of(code.getParameterTypes()).map(Class::getName).toList().equals(parameters));
  }
}
