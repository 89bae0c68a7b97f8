package io.weft.data;

/** What is wrong with a line, from code that does not know where the line is. */
final class BadLineException extends Exception {
  private static final long serialVersionUID = 1L;

  BadLineException(String what, String advice) {
    super(what + ". " + advice + ".");
  }

  BadInputException at(InputFile file, long line) {
    return new BadInputException(file.path() + " line " + line + ": " + getMessage());
  }
}
