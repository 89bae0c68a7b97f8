package io.weft.checkpoint;

import com.google.common.collect.ImmutableSortedMap;
import io.weft.core.storage.StoredFile;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A committed checkpoint, as its manifest describes it.
 *
 * @param sequence its place in the order of commits; unlike the step, a rollback never lowers it
 * @param fingerprint the settings and input that it belongs to
 * @param base for an increment, the name of the checkpoint beside it that it adds to
 * @param uses the names of the checkpoints beside it that hold some of the files which it restores
 * @param state the caller's own JSON text, exactly as it was committed
 */
public record Checkpoint(
    Path path,
    long sequence,
    long step,
    long createdMillis,
    @Nullable String base,
    List<String> uses,
    Map<String, String> fingerprint,
    String state,
    List<StoredFile> files) {

  public Checkpoint {
    fingerprint = ImmutableSortedMap.copyOf(fingerprint);
    uses = List.copyOf(uses);
    files = List.copyOf(files);
  }
}
