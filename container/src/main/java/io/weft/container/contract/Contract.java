package io.weft.container.contract;

import io.weft.core.settings.Framework;
import java.util.List;
import java.util.Map;

/** What a framework expects of whoever starts it. */
public interface Contract {
  /** The container's processes, the one that the status shows first. */
  List<Launch> launches(RankPlacement placement);

  static Contract of(Framework framework) {
    return switch (framework) {
      case PLAIN -> placement -> List.of(placement.launch(Map.of()));
      case PYTORCH -> new PyTorch();
      case TENSORFLOW -> new TensorFlow();
      case MXNET -> new MxNet();
      case XGBOOST -> new XgBoost();
    };
  }
}
