package io.weft.data.csv;

import io.weft.data.file.LineReader;

/** Whether the lines fed so far end inside a quoted cell. For one thread. */
final class QuoteState {
  /** The limit for a cell with line breaks. It lets a reader that starts anywhere find its rows. */
  static final int MAX_CELL_BYTES = 64 << 10;

  private final Dialect dialect;
  private boolean open;
  private boolean broken;
  private long openedAt;

  QuoteState(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Supposes that a quote opened just before the line at {@code offset}. */
  static QuoteState inside(Dialect dialect, long offset) {
    QuoteState state = new QuoteState(dialect);
    state.open = true;
    state.openedAt = offset - 1;
    return state;
  }

  boolean isOpen() {
    return open;
  }

  /** Whether a cell with line breaks passed the limit, or had text after its closing quote. */
  boolean isBroken() {
    return broken;
  }

  /** Takes a line without its newline, which starts at {@code offset} of its file. */
  void feed(byte[] bytes, int from, int to, long offset) {
    if (broken || (!open && LineReader.find(bytes, from, to, (byte) '"') == to)) {
      return;
    }
    int at = open ? from : LineReader.skipByteOrderMark(bytes, from, to);
    for (; at <= to; at = dialect.cellEnd(bytes, at, to) + dialect.delimiter().length) {
      if (!open) {
        at = dialect.skipPadding(bytes, at, to);
        if (!dialect.opensQuote(bytes, at, to)) {
          continue;
        }
        open = true;
        openedAt = offset + (at++ - from);
      }
      at = dialect.closingQuote(bytes, at, to);
      if (at == to) {
        broken = offset + (to - from) - openedAt > MAX_CELL_BYTES;
        return;
      }
      open = false;
      at = dialect.skipPadding(bytes, at + 1, to);
      if (openedAt < offset && at < to && !dialect.isDelimiter(bytes, at, to)) {
        broken = true;
        return;
      }
    }
  }
}
