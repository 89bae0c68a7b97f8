package io.weft.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.Assume.assumeTrue;

import io.weft.api.Target;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** Public tables as they come. Skipped where they are absent. */
public class RealTablesTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void adultsTestLabelsAreExplained() throws IOException {
    String options = "format=CSV no-header label=15";
    LaneSurvey survey = inputs.dataset(plan(Target.BINARY, "adult/adult.data", options)).survey(0);
    assertThat(survey.labels()).isEqualTo(Map.of("<=50K", 24_720L, ">50K", 7841L));
    Dataset test = inputs.dataset(plan(Target.BINARY, "adult/adult.test", options));
    test.fixClasses(List.of("<=50K", ">50K"));
    assertThatThrownBy(() -> test.survey(0)).hasMessageContainingAll("line 2: ", "final full stop");
  }

  @Test
  public void californiasEmptyCellsStayMissing() throws IOException {
    InputPlan plan = plan(Target.REGRESSION, "california/housing.csv", "label=median_house_value");
    assertThat(inputs.dataset(plan).survey(0).entries()).isEqualTo(20_640 * 9 - 207);
  }

  private InputPlan plan(Target target, String name, String options) throws IOException {
    Path file = Path.of("../../shared/data", name);
    assumeTrue("Skipped: " + file + " is absent", Files.exists(file));
    inputs.writeBytes(name, Files.readAllBytes(file));
    return inputs.plan(target, 1, name, options);
  }
}
