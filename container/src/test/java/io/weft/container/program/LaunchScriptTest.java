package io.weft.container.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.weft.core.Json;
import io.weft.core.RawText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Words reach a process as the bytes that they were. */
public class LaunchScriptTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void anyBytesPassAsAnArgumentAndAsAVariable() throws IOException {
    Random random = new Random(1);
    Path script = folder.newFile().toPath();
    for (int round = 0; round < 60; round++) {
      byte[] word = round == 0 ? "\uf7e9 é 😀".getBytes(UTF_8) : new byte[random.nextInt(40)];
      for (int i = 0; round > 0 && i < word.length; i++) {
        word[i] =
            (byte)
                (random.nextBoolean()
                    ? 1 + random.nextInt(255)
                    : "'\"$\\\n`*".charAt(random.nextInt(7)));
      }
      String text =
          Json.read(new String(Json.write(RawText.of(word)).getBytes(UTF_8), UTF_8), String.class);

      LaunchScript.write(
          script, Map.of("WORD", text), List.of("sh", "-c", "printf %s%s \"$0\" \"$WORD\"", text));

      assertThat(
              new ProcessBuilder("sh", script.toString()).start().getInputStream().readAllBytes())
          .isEqualTo(Bytes.concat(word, word));
    }
  }
}
