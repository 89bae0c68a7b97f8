package io.weft.data;

/** A block of parsed rows: where the cache keeps it, and what is known without opening it. */
record Block(ParsedCache.Place place, int rows, boolean hasZeroLabel, boolean hasMinusOneLabel) {}
