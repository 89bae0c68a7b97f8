package io.weft.data.format;

import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.schema.Categories;
import io.weft.data.schema.Labels;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What the readers of one input's files share. For one thread.
 *
 * @param categories null unless the text of categories must be kept
 */
public record ReadContext(
    InputLayout layout, FileOpener opener, Labels labels, @Nullable Categories categories) {
  public ReadContext(InputLayout layout, FileOpener opener, @Nullable Categories categories) {
    this(layout, opener, new Labels(layout.target(), layout.schema().firstRelease()), categories);
  }

  public RowSource open(InputFile file) throws IOException {
    return FormatReader.of(layout.format()).open(file, this);
  }

  /** The same labels and categories, for another thread. */
  public ReadContext forAnotherThread() {
    return new ReadContext(
        layout, new FileOpener(opener.conf, opener.onProgress), labels, categories);
  }
}
