package io.weft.boot;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The jar inside {@code weft.jar}, which holds all of Weft and its libraries. {@code yarn jar}
 * unpacks every file of the jar that it runs, so {@code weft.jar} itself has only the public API,
 * whose classes call into this one.
 *
 * <p>{@code yarn jar}, {@code bin/weft} and the containers have this jar on the class path. Where
 * only {@code weft.jar} is, as in Oozie or in a service that scores, its classes get a loader of
 * their own. Safe for any thread.
 */
public final class RuntimeJar {
  public static final String NAME = "weft-runtime.jar";

  /** Where the names of the classes begin that both jars have. It must agree with dist/pom.xml. */
  private static final List<String> PUBLIC_CLASSES =
      Arrays.asList(
          "io.weft.api.",
          "io.weft.boot.",
          "io.weft.client.Weft",
          "io.weft.engine.RowScorer",
          "io.weft.engine.Scorer",
          "io.weft.engine.model.Prediction");

  private static final AtomicReference<@Nullable ClassLoader> NESTED = new AtomicReference<>();

  private RuntimeJar() {}

  /** Null if Weft does not run from {@code weft.jar}. */
  public static @Nullable URL location() {
    return RuntimeJar.class.getResource("/lib/" + NAME);
  }

  /**
   * The {@code weft.jar} on the class path. Under {@code yarn jar} an unpacked copy comes before
   * it.
   */
  public static Optional<File> outerJar() throws IOException {
    for (URL url :
        Collections.list(RuntimeJar.class.getClassLoader().getResources("lib/" + NAME))) {
      if (url.getProtocol().equals("jar")) {
        URL jar = ((JarURLConnection) url.openConnection()).getJarFileURL();
        // Hadoop's loaders do not all escape their URLs, so a URI cannot be made of one.
        return Optional.of(new File(URLDecoder.decode(jar.getPath().replace("+", "%2B"), "UTF-8")));
      }
    }
    return Optional.empty();
  }

  /** A text with the jar's SHA-256, which the build has worked out. */
  public static @Nullable URL checksum() {
    return RuntimeJar.class.getResource(NAME + ".sha256");
  }

  /** Calls the public static method of that name, and throws what it throws. */
  public static Object call(String className, String methodName, Object... arguments)
      throws IOException {
    try {
      for (Method method : load(className).getMethods()) {
        if (method.getName().equals(methodName)) {
          return method.invoke(null, arguments);
        }
      }
      throw new NoSuchMethodError(className + "." + methodName);
    } catch (InvocationTargetException e) {
      // Unwrapped, so that Oozie shows the real exception's message.
      if (e.getCause() instanceof IOException) {
        throw (IOException) e.getCause();
      } else if (e.getCause() instanceof RuntimeException) {
        throw (RuntimeException) e.getCause();
      } else if (e.getCause() instanceof Error) {
        throw (Error) e.getCause();
      }
      throw new IllegalStateException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Weft's jar is incomplete: " + e, e);
    }
  }

  private static Class<?> load(String className) throws IOException, ClassNotFoundException {
    ClassLoader own = RuntimeJar.class.getClassLoader();
    try {
      Class<?> found = Class.forName(className, false, own);
      // One from a parent loader is another Weft's.
      if (found.getClassLoader() == own) {
        return found;
      }
    } catch (ClassNotFoundException notOnClassPath) {
      // The nested jar has it.
    }
    URL jar = location();
    return jar == null ? Class.forName(className) : nestedLoader(jar).loadClass(className);
  }

  /** The copy is deleted as soon as it is open, so even a killed process leaves nothing behind. */
  private static synchronized ClassLoader nestedLoader(URL jar) throws IOException {
    ClassLoader nested = NESTED.get();
    if (nested == null) {
      File copy;
      try (InputStream in = jar.openStream()) {
        copy = Files.createTempDirectory("weft-").resolve(NAME).toFile();
        Files.copy(in, copy.toPath());
      } catch (IOException e) {
        throw new IOException(
            String.format(
                "Cannot unpack %s into %s: %s. Set java.io.tmpdir to a folder that can be written,"
                    + " or put lib/%1$s on the class path.",
                NAME, System.getProperty("java.io.tmpdir"), e),
            e);
      }
      JarFile opened = new JarFile(copy, false, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE);
      Files.delete(copy.toPath().getParent());
      nested = new OpenJarLoader(opened, RuntimeJar.class.getClassLoader(), PUBLIC_CLASSES);
      NESTED.set(nested);
    }
    return nested;
  }
}
