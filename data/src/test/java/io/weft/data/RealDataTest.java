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

/**
 * Public data sets as they come, from the folder that {@code -Dweft.data} names or else from {@code
 * ../shared/data}. With neither they are skipped; CsvTest and LibSvmTest check the same things on
 * generated files.
 */
public class RealDataTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void adultsTestLabelsAreExplained() throws IOException {
    String options = "format=CSV no-header label=15";
    LaneSurvey survey = inputs.dataset(plan(Target.BINARY, "adult/adult.data", options)).survey(0);
    assertThat(Inputs.classRows(survey)).isEqualTo(Map.of("<=50K", 24_720L, ">50K", 7841L));
    Dataset test = inputs.dataset(plan(Target.BINARY, "adult/adult.test", options));
    test.fixClasses(List.of("<=50K", ">50K"));
    assertThatThrownBy(() -> test.survey(0)).hasMessageContainingAll("line 2: ", "final full stop");
  }

  @Test
  public void californiasEmptyCellsStayMissing() throws IOException {
    InputPlan plan = plan(Target.REGRESSION, "california/housing.csv", "label=median_house_value");
    assertThat(inputs.dataset(plan).survey(0).entries()).isEqualTo(20_640 * 9 - 207);
  }

  @Test
  public void a9aHasItsPublishedRows() throws IOException {
    copy("a9a/a9a");
    List<String> rows = inputs.rows(16, "a9a/a9a");
    assertThat(rows).hasSize(32_561);
    assertThat(rows.stream().filter(row -> row.startsWith("1.0")).count()).isEqualTo(7841);
  }

  private void copy(String name) throws IOException {
    String given = System.getProperty("weft.data", "");
    // Tests run in their module's folder, and a relative path is from the repository's root.
    Path folder = Path.of("..").resolve(given.isEmpty() ? "../shared/data" : given);
    assumeTrue(
        "It needs the public data set " + name + ": give its folder as -Dweft.data=DIR.",
        !given.isEmpty() || Files.isDirectory(folder));
    inputs.writeBytes(name, Files.readAllBytes(folder.resolve(name)));
  }

  private InputPlan plan(Target target, String name, String options) throws IOException {
    copy(name);
    return inputs.plan(target, 1, name, options);
  }
}
