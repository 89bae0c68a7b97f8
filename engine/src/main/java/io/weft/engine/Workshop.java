package io.weft.engine;

import io.weft.core.control.Vitals;
import io.weft.core.net.Dialer;
import io.weft.models.Model;
import io.weft.ps.Discipline;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;

/** What a worker works with, whatever its orders. */
public record Workshop(
    Model model, Discipline discipline, Input input, Dialer dialer, Vitals vitals) {
  Parameters newParameters() {
    return new Parameters(model.tables(), Partitions.ALL);
  }
}
