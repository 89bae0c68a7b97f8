package io.weft.data.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.data.Inputs;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import org.apache.hadoop.io.compress.GzipCodec;
import org.junit.Rule;
import org.junit.Test;

/** A configuration that names codecs and file systems which this process does not have. */
public class MissingJarsTest {
  private static final String CODECS = "io.compression.codecs";
  private static final String FOUR_MC = "com.fing.compression.fourmc.FourMcCodec";

  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void anAbsentCodecIsNothingToFilesThatDoNotNeedIt() throws IOException {
    inputs.write("in/plain", "1 1:1\n");
    inputs.write("in/a.gz", "1 2:1\n");
    inputs.writeBytes("in/b.own", inputs.encode("b.gz", "1 3:1\n"));
    inputs.conf.set(CODECS, FOUR_MC + ",\n " + OwnCodec.class.getName() + ",java.lang.String");

    assertThat(inputs.rows(2, "in"))
        .containsExactlyInAnyOrder("1.0 1:1.0", "1.0 2:1.0", "1.0 3:1.0");
  }

  @Test
  public void aFileThatNeedsAnAbsentCodecIsRefusedWithBothNames() throws IOException {
    inputs.write("in/a.4MC", "1 1:1\n");
    inputs.conf.set(CODECS, FOUR_MC);

    assertThatThrownBy(() -> inputs.plan(1, "in"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("a.4MC", FOUR_MC, "HADOOP_CLASSPATH");
  }

  @Test
  public void aNodeThatLacksTheClientsCodecNamesIt() throws IOException {
    inputs.writeBytes("a.own", inputs.encode("a.gz", "1 1:1\n"));
    inputs.conf.set(CODECS, OwnCodec.class.getName());
    InputPlan plan = inputs.plan(1, "a.own");
    inputs.conf.set(CODECS, "absent.OwnCodec");

    assertThatThrownBy(() -> inputs.rows(inputs.dataset(plan), 1))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("a.own", "absent.OwnCodec", "yarn.application.classpath");
  }

  @Test
  public void aNodeThatLacksTheClientsFileSystemNamesIt() throws IOException {
    inputs.write("a", "1 1:1\n");
    InputPlan plan = inputs.plan(1, "a");
    inputs.conf.set("fs.file.impl", "absent.Store");

    assertThatThrownBy(() -> inputs.rows(inputs.dataset(plan), 1))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("absent.Store", "yarn.application.classpath");
  }

  /** A codec that only the configuration makes known. */
  public static final class OwnCodec extends GzipCodec {
    @Override
    public String getDefaultExtension() {
      return ".own";
    }
  }
}
