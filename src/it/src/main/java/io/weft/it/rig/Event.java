package io.weft.it.rig;

/** One line of {@code events.jsonl}. */
public record Event(long time, String type, String task, long step, String message) {}
