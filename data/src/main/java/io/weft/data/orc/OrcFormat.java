package io.weft.data.orc;

import io.weft.data.columnar.ColumnarFile;
import io.weft.data.columnar.ColumnarFormat;
import io.weft.data.columnar.PositionedFile;
import java.io.IOException;

/** ORC, which is shared out by stripes. */
public final class OrcFormat extends ColumnarFormat {
  public OrcFormat() {
    super("ORC");
  }

  @Override
  protected ColumnarFile read(PositionedFile bytes) throws IOException {
    return new OrcStripes(bytes);
  }
}
