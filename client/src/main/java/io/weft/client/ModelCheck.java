package io.weft.client;

import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.models.Model;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;

/** Makes the model once here, so that a wrong class or parameter costs no container. */
final class ModelCheck {
  private ModelCheck() {}

  static void run(Invocation invocation, Shipment shipment, Consumer<String> warnings)
      throws IOException {
    Settings settings = invocation.settings();
    String name = settings.get(Options.MODEL);
    List<File> downloads = new ArrayList<>();
    try {
      List<URL> urls = new ArrayList<>();
      for (Parcel jar : shipment.jars()) {
        urls.add(localCopy(jar, invocation.conf(), downloads).toURI().toURL());
      }
      try (URLClassLoader loader =
          new URLClassLoader(urls.toArray(URL[]::new), ModelCheck.class.getClassLoader())) {
        Model model = Model.load(name, settings.pairs(Options.PARAM), loader);
        if (settings.get(Options.WORKER_GPUS) > 0 && !model.trainer().usesGpu()) {
          warnings.accept(
              "--model %s computes on the CPU, so the GPUs of --worker-gpus will stand idle."
                  .formatted(name));
        }
      }
    } finally {
      for (File download : downloads) {
        Files.deleteIfExists(download.toPath());
      }
    }
  }

  private static File localCopy(Parcel jar, Configuration conf, List<File> downloads)
      throws IOException {
    if (jar.isLocal()) {
      return jar.localFile();
    }
    File copy = Files.createTempFile("weft-", ".jar").toFile();
    downloads.add(copy);
    try (InputStream in = jar.open(conf);
        OutputStream out = Files.newOutputStream(copy.toPath())) {
      in.transferTo(out);
    }
    return copy;
  }
}
