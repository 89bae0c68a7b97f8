package io.weft.ps.table;

/** Which rows a snapshot holds. Dense tables are always whole, since every update changes all. */
public enum SnapshotScope {
  WHOLE,
  /** Those that have changed since the snapshot before. */
  CHANGES
}
