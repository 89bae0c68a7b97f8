package io.weft.core.framework;

import java.util.List;
import java.util.Map;

/** No framework: each container runs the command once, and a rank that fails restarts alone. */
final class Plain extends Framework {
  Plain() {
    super("plain");
  }

  @Override
  public List<Launch> launches(RankPlacement placement) {
    return List.of(placement.launch(Map.of()));
  }

  @Override
  public boolean isCollective() {
    return false;
  }
}
