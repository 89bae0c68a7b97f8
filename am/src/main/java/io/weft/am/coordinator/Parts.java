package io.weft.am.coordinator;

/** The coordinator's parts that a {@link Phase} works with. */
record Parts(
    Context context,
    History history,
    Crew crew,
    ServerGroup servers,
    Checkpointing checkpointing,
    OutputFolder output) {}
