package io.weft.it.rig;

/** How a command ended, and what it printed. */
public record Result(int code, String out, String err) {
  public Result expect(int expected) {
    if (code != expected) {
      throw new AssertionError(
          "The exit code is %s, not %s.%n%s%s".formatted(code, expected, err, out));
    }
    return this;
  }

  /** Standard output, which must be a summary and nothing else. */
  public Summary summary() {
    return Summary.parse(out);
  }
}
