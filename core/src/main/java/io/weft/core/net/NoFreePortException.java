package io.weft.core.net;

import io.weft.core.settings.Options;
import io.weft.core.settings.PortRange;
import java.io.IOException;

/** Every port of the job's range is in use on this node. The message is written for the user. */
public final class NoFreePortException extends IOException {
  private static final long serialVersionUID = 1L;

  NoFreePortException(String node, PortRange range) {
    super(
        "Every port of %s %s is in use on %s. Give a wider range: all jobs and containers on a node share it."
            .formatted(Options.PORTS.flag(), range, node));
  }
}
