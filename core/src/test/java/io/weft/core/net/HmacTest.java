package io.weft.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.Test;

public class HmacTest {
  @Test
  public void itGivesWhatTheJdkGives() throws GeneralSecurityException {
    Random random = new Random(1);
    Mac mac = Mac.getInstance("HmacSHA256");
    for (int round = 0; round < 500; round++) {
      byte[] key = new byte[1 + round % 64];
      byte[] message = new byte[random.nextInt(200)];
      random.nextBytes(key);
      random.nextBytes(message);
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      assertThat(Hmac.sha256(key, message)).isEqualTo(mac.doFinal(message));
    }
  }
}
