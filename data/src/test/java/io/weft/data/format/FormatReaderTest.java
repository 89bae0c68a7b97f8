package io.weft.data.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.InputFormat;
import java.util.EnumSet;
import org.junit.Test;

public class FormatReaderTest {
  /** The list names its classes as text, which no compiler checks. */
  @Test
  public void everyListedFormatHasAReaderOfItsOwn() {
    assertThat(EnumSet.complementOf(EnumSet.of(InputFormat.FILES)))
        .extracting(format -> FormatReader.of(format).getClass().getName())
        .doesNotHaveDuplicates();
  }
}
