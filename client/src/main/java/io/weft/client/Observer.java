package io.weft.client;

import io.weft.core.status.Summary;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Hears what a command tells its user, as values. */
interface Observer {
  Observer NONE = new Observer() {};

  default void onApplication(String id, String trackingUrl) {}

  default void onEnded(Summary summary, Optional<Path> output) {}

  /** The command ends with this message. */
  default void onError(String message) {}
}
