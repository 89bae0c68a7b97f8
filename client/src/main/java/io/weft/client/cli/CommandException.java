package io.weft.client.cli;

/** Ends a command. The message is written for the user. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ExitCode exitCode;

  public CommandException(ExitCode exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  public static CommandException refused(String message) {
    return new CommandException(ExitCode.REFUSED, message);
  }

  public ExitCode exitCode() {
    return exitCode;
  }

  public boolean isLostContact() {
    return exitCode == ExitCode.CONTACT_LOST;
  }
}
