package io.weft.core.framework;

import com.google.common.collect.ImmutableList;

/** The choices of {@code --framework}. */
public final class Frameworks {
  public static final ImmutableList<Framework> ALL =
      ImmutableList.of(new Plain(), new PyTorch(), new TensorFlow(), new MxNet(), new XgBoost());

  private Frameworks() {}
}
