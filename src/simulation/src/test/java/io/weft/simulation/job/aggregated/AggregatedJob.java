package io.weft.simulation.job.aggregated;

import com.google.common.collect.Iterables;
import io.weft.api.Batch;
import io.weft.data.schema.Rows;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.builtin.TrainingJob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A job that trains in rounds, whose state one aggregator holds. */
interface AggregatedJob extends TrainingJob {
  /** The aggregator's state in a checkpoint, which follows the number of the file's format. */
  static byte[] stateIn(StoredCheckpoint checkpoint) {
    byte[] file = Iterables.getOnlyElement(checkpoint.files.values());
    return Arrays.copyOfRange(file, Integer.BYTES, file.length);
  }

  /** The ids of the rows, which {@link #addRow} makes their labels. */
  static List<Long> idsOf(Iterable<Batch> rows) {
    List<Long> ids = new ArrayList<>();
    for (Batch batch : rows) {
      for (int row = 0; row < batch.rows(); row++) {
        ids.add((long) batch.label(row));
      }
    }
    return ids;
  }

  /** How many rounds made this state, by the state's own account. */
  int roundsIn(byte[] state);

  @Override
  default void addRow(long id, Rows into) {
    into.addEntry(0, id % 3 + id % 7 / 9f);
    into.addEntry(1, id % 11 / 13f);
    into.addEntry(2, id / 37f);
    into.endRow(id, 1);
  }
}
