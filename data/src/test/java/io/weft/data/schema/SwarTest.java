package io.weft.data.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import org.junit.Test;

public class SwarTest {
  @Test
  public void agreesWithAByteAtATime() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = new byte[Long.BYTES];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (random.nextInt(5) == 0 ? random.nextInt() : '0' + random.nextInt(10));
      }
      String text = new String(bytes, StandardCharsets.ISO_8859_1);
      int digits = (text + "x").split("[^0-9]", 2)[0].length();
      long word = Swar.at(bytes, 0);

      assertThat(Swar.find(word, (byte) '7')).isEqualTo((text + "7").indexOf('7'));
      assertThat(Swar.find(word, bytes[5])).isEqualTo(text.indexOf(text.charAt(5)));
      assertThat(Swar.findBelow(word, '3'))
          .isEqualTo(CharMatcher.inRange('\0', '2').indexIn(text + "0"));
      assertThat(Swar.isAscii(bytes, 1, 7))
          .isEqualTo(CharMatcher.ascii().matchesAllOf(text.substring(1, 7)));
      assertThat(Swar.digits(word)).isEqualTo(digits);
      if (digits > 0) {
        assertThat(Swar.number(word, digits)).isEqualTo(Long.parseLong(text.substring(0, digits)));
      }
    }
  }
}
