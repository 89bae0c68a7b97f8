package io.weft.client;

/** Ends a command. The message is written for the user. */
final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ExitCode exitCode;

  CommandException(ExitCode exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  static CommandException refused(String message) {
    return new CommandException(ExitCode.REFUSED, message);
  }

  ExitCode exitCode() {
    return exitCode;
  }

  boolean isLostContact() {
    return exitCode == ExitCode.CONTACT_LOST;
  }
}
