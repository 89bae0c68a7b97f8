package io.weft.client.cli;

import io.weft.core.status.Summary;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Hears what a command tells its user, as values. */
public interface CommandListener {
  CommandListener NONE = new CommandListener() {};

  default void onApplication(String id, String trackingUrl) {}

  default void onEnded(Summary summary, Optional<Path> output) {}

  /** The command ends with this message. */
  default void onError(String message) {}
}
