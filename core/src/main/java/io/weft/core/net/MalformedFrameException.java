package io.weft.core.net;

/** A frame makes no sense. Thrown from a {@link Link.Listener}, it closes that link and no more. */
public final class MalformedFrameException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MalformedFrameException(Exception cause) {
    super(cause);
  }

  private MalformedFrameException(String message) {
    super(message);
  }

  public static void require(boolean holds, String what) {
    if (!holds) {
      throw new MalformedFrameException("A frame has a wrong " + what + ".");
    }
  }
}
