package io.weft.client.job;

import io.weft.api.Learner;
import io.weft.api.Target;
import io.weft.client.cli.ClientConfig;
import io.weft.client.staging.LocalizedFile;
import io.weft.client.staging.LocalizedFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import io.weft.engine.Learners;
import io.weft.engine.TrainingKind;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Makes the model once here, so that a wrong class or parameter costs no container. */
record ModelCheck(
    TrainingMethod work, Target target, Map<String, String> defaults, boolean usesGpu) {
  static ModelCheck run(
      ClientConfig config,
      Settings settings,
      LocalizedFiles shipped,
      Optional<SavedModelFiles> earlier)
      throws IOException {
    List<File> downloads = new ArrayList<>();
    try {
      List<URL> urls = new ArrayList<>();
      for (LocalizedFile jar : shipped.jars()) {
        urls.add(localCopy(jar, config.conf(), downloads).toURI().toURL());
      }
      try (URLClassLoader loader =
          new URLClassLoader(urls.toArray(URL[]::new), ModelCheck.class.getClassLoader())) {
        Shape shape =
            earlier
                .map(saved -> Learners.shapeOf(saved.card().encoding(), 1, 0))
                .orElse(Shape.UNKNOWN);
        Model model =
            Learners.load(
                settings.get(Options.MODEL), settings.pairs(Options.PARAM), shape, loader);
        earlier.ifPresent(saved -> saved.card().checkTables(model));
        Learner learner = model.learner();
        return new ModelCheck(
            TrainingKind.methodOf(learner),
            learner.target(),
            Map.copyOf(learner.defaults()),
            learner.usesGpu());
      }
    } finally {
      for (File download : downloads) {
        Files.deleteIfExists(download.toPath());
      }
    }
  }

  private static File localCopy(LocalizedFile jar, Configuration conf, List<File> downloads)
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
