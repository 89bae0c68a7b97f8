package io.weft.am.coordinator.common;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a master finds when it starts.
 *
 * @param snapshot null if no earlier master of this application wrote one
 * @param containers those kept from earlier masters, each with its node
 * @param checkpoints newest first
 */
public record RecoveredState(
    @Nullable MasterSnapshot snapshot,
    Map<String, String> containers,
    List<CheckpointRef> checkpoints) {}
