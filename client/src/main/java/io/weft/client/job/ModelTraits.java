package io.weft.client.job;

import com.google.common.io.Closer;
import io.weft.api.Learner;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.client.cli.ClientConfig;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.settings.Options;
import io.weft.core.training.TrainingMethod;
import io.weft.engine.Learners;
import io.weft.engine.TrainingKind;
import io.weft.engine.model.ModelCard;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the client learns of a model by making it, with the user's jars on its class path.
 *
 * @param defaults the model's own defaults, by the names of the options
 * @param tables as they are before the input has been read
 */
record ModelTraits(
    TrainingMethod method,
    Target target,
    Map<String, String> defaults,
    boolean usesGpu,
    int scoresPerRow,
    List<Table> tables) {
  /** Throws if the model cannot be made, or declares other tables than the saved one has. */
  static ModelTraits load(ClientConfig config, List<LocalizedFile> jars, Optional<ModelCard> saved)
      throws IOException {
    try (Closer closer = Closer.create()) {
      URL[] urls = new URL[jars.size()];
      for (int i = 0; i < urls.length; i++) {
        urls[i] = localCopy(jars.get(i), config, closer).toURI().toURL();
      }
      Model model =
          Learners.load(
              config.settings().get(Options.MODEL),
              config.settings().pairs(Options.PARAM),
              saved.map(card -> Learners.shapeOf(card, 1, 0)).orElse(Shape.UNKNOWN),
              closer.register(new URLClassLoader(urls, ModelTraits.class.getClassLoader())));
      saved.ifPresent(card -> card.checkTables(model));
      Learner learner = model.learner();
      return new ModelTraits(
          TrainingKind.methodOf(learner),
          learner.target(),
          Map.copyOf(learner.defaults()),
          learner.usesGpu(),
          learner.scoresPerRow(),
          model.tables());
    }
  }

  private static File localCopy(LocalizedFile jar, ClientConfig config, Closer closer)
      throws IOException {
    if (jar.isLocal()) {
      return jar.localFile();
    }
    File copy = Files.createTempFile("weft-", ".jar").toFile();
    closer.register(() -> Files.deleteIfExists(copy.toPath()));
    try (OutputStream out = Files.newOutputStream(copy.toPath())) {
      jar.copyTo(config.conf(), out);
    }
    return copy;
  }
}
