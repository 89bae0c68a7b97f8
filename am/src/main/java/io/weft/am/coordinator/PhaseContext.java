package io.weft.am.coordinator;

/** The coordinator's parts that a {@link Phase} works with. */
record PhaseContext(
    CoordinatorContext context,
    EventLog eventLog,
    LaneAssigner assigner,
    ServerGroup servers,
    Checkpointing checkpointing,
    StagingFolderRequest output) {}
