package io.weft.local;

/** The exit codes that these commands share with the client. */
final class ExitCode {
  static final int SUCCEEDED = 0;
  static final int FAILED = 1;
  static final int REFUSED = 2;
  static final int STOPPED = 3;

  private ExitCode() {}
}
