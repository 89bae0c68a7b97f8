package io.weft.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.Test;

public class ClusterOptionsTest {
  @Test
  public void readsSettingsInBothSpellings() {
    ClusterOptions options = parse("--dir", "d", "-D", "a=1", "-Db=x=y", "--gpus-per-node", "2");
    assertThat(options.overrides()).isEqualTo(Map.of("a", "1", "b", "x=y"));
    assertThat(options.shape()).isEqualTo(new ClusterShape(3, 8192, 8, 2));
  }

  @Test
  public void namesWhatIsWrong() {
    assertThatThrownBy(() -> parse()).hasMessageContaining("--dir is required");
    assertThatThrownBy(() -> parse("--dir", "d", "--nodes", "0")).hasMessageContaining("from 1");
    assertThatThrownBy(() -> parse("--dir", "d", "-D", "a")).hasMessageContaining("-D is \"a\"");
    assertThatThrownBy(() -> parse("--dir", "d", "--node", "1")).hasMessageContaining(": --node");
  }

  private static ClusterOptions parse(String... words) {
    return ClusterOptions.parse(List.of(words));
  }
}
