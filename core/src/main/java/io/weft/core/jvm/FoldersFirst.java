package io.weft.core.jvm;

import io.weft.boot.RuntimeJar;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a main class with a context class loader that looks for resources in the class path's
 * folders before its jars. Hadoop finds its site files through that loader, and its own test jars,
 * which a stock installation has on the class path, hold files of the same names. See {@link
 * ClassPath} for why the folders come last. The loader also shortens the {@link HadoopDefaults}.
 */
public final class FoldersFirst extends ClassLoader {
  /** The system property that lists the folders. */
  static final String PROPERTY = "io.weft.jvm.folders";

  private final ClassLoader folders;
  private final HadoopDefaults defaults = new HadoopDefaults();

  FoldersFirst(String folders, ClassLoader parent) throws MalformedURLException {
    super(parent);
    List<URL> urls = new ArrayList<>();
    for (String folder : folders.split(File.pathSeparator, -1)) {
      if (!folder.isEmpty()) {
        urls.add(new File(folder).toURI().toURL());
      }
    }
    this.folders = new URLClassLoader(urls.toArray(new URL[0]), null);
  }

  /** The arguments are a class, and that class's own. */
  public static void main(String[] args) throws IOException {
    Thread.currentThread()
        .setContextClassLoader(
            new FoldersFirst(System.getProperty(PROPERTY, ""), getSystemClassLoader()));
    Preloading.basics();
    RuntimeJar.call(args[0], "main", (Object) Arrays.copyOfRange(args, 1, args.length));
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL inFolder = folders.getResource(name);
    URL found = inFolder != null ? inFolder : super.getResource(name);
    return found == null ? null : defaults.shorten(name, found);
  }
}
