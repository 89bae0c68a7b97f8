package io.weft.client.cli;

import io.weft.core.status.Summary;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Is told how a command goes, as values and not as text, so that Oozie can pass them on. */
public interface CommandListener {
  CommandListener NONE = new CommandListener() {};

  default void onApplication(String id, String trackingUrl) {}

  default void onEnded(Summary summary, Optional<Path> output) {}

  /** The command ends with this message. */
  default void onError(String message) {}
}
