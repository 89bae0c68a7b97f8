package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.weft.api.Batch;
import io.weft.api.ColumnType;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import io.weft.client.ClientFixture;
import io.weft.core.features.Column;
import io.weft.core.features.FeatureRules;
import io.weft.core.job.JobType;
import io.weft.core.settings.Features;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** The options that shape a job's features, as the client checks them. */
public class FeatureOptionsTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Before
  public void writeTable() throws IOException {
    client.write(
        "t.csv", "age,city,zip,y,z\n31,Lyon,69001,1,0\n45,Oslo,1050,0,1\n27,Lyon,69002,0,1\n");
  }

  @Test
  public void aCrossIsThePlacesOfItsColumns() throws IOException {
    assertThat(rules().crosses()).isEmpty();
    assertThat(rules("--cross", "city:age,age:city:zip,city:age").crosses())
        .containsExactly(List.of(1, 0), List.of(0, 1, 2));
  }

  @Test
  public void aCrossNeedsTwoDifferentFeatures() {
    refused("none of the features: age, city, zip, z.", "--cross", "age:town");
    refused("none of the features", "--cross", "age:y");
    refused("none of the features", "--cross", "age:city", "--ignore", "city");
    refused("two or more different columns", "--cross", "age");
    refused("two or more different columns", "--cross", "age:age");
    assertThat(client.check("--cross", "1:2")).isEqualTo(2);
    assertThat(client.err()).contains("LibSVM has no columns");
  }

  @Test
  public void onlyAGradientModelTakesACross() {
    refused("built-in gradient models", "--model", "xgboost", "--cross", "age:city");
  }

  @Test
  public void onlyAModelOfTwoClassesHasAPositiveOne() throws IOException {
    assertThat(rules().positiveClass()).isNull();
    assertThat(rules("--positive-class", "0").positiveClass()).isEqualTo("0");
    assertThat(rules("--positive-class", "007").positiveClass()).isEqualTo("007");
    refused("--model linear is none", "--model", "linear", "--positive-class", "1");
    refused("--model softmax is none", "--model", "softmax", "--positive-class", "1");
    refused("give --param task=binary", "--model", "mlp", "--positive-class", "1");
  }

  @Test
  public void aSavedModelKeepsItsClassesAndItsFeatures() {
    String saved = new File("../src/fixtures/0.1.0/fm").getAbsolutePath();
    String plants = new File("../src/fixtures/0.1.0/input/plants.csv").getAbsolutePath();
    String[] job = {"--model=fm", "--init-model=" + saved, "--input=" + plants};

    assertThat(client.check(ObjectArrays.concat(job, "--positive-class=yes"))).isZero();
    assertThat(client.check(ObjectArrays.concat(job, "--positive-class=no"))).isEqualTo(2);
    assertThat(client.err()).contains("--positive-class differs");
    assertThat(client.check(ObjectArrays.concat(job, "--cross=soil:kind"))).isEqualTo(2);
    assertThat(client.err()).contains("--cross");
  }

  @Test
  public void numericNamesColumnsThatAreOnlyNumbers() throws IOException {
    assertThat(rules().numeric()).isEmpty();
    FeatureRules rules = rules("--numeric", "zip,1");
    assertThat(rules.numeric()).containsExactly(0, 2);
    assertThat(rules.columns().get(2).type()).isEqualTo(ColumnType.NUMBER);
    refused("town", "--numeric", "town");
    refused("zip", "--numeric", "zip", "--categorical", "zip");
  }

  @Test
  public void aBuiltInModelTakesOneLabel() {
    for (String model : List.of("logistic", "linear", "xgboost")) {
      assertThat(client.check("--model", model, "--input", client.path("t.csv"), "--label", "y,z"))
          .isEqualTo(2);
      assertThat(client.err()).contains("--model " + model + " learns one label");
    }
  }

  @Test
  public void weftChoosesTheFeaturesOfBuiltInModelsThatHaveALabel() throws IOException {
    assertThat(rules().features()).isEqualTo(Features.AUTO);
    assertThat(rules("--features", "plain").features()).isEqualTo(Features.PLAIN);
    assertThat(rules("--model", "kmeans", "--ignore", "city").features()).isNull();
  }

  @Test
  public void aUsersClassMayHaveSeveralLabelsAndKeepsItsFeatures() throws IOException {
    String[] job = {
      "--model", ByCity.class.getName(), "--input", client.path("t.csv"), "--label", "y,z"
    };
    FeatureRules rules = ((JobType.Training) client.checked(job).type()).rules();

    assertThat(rules.labels()).isEqualTo(2);
    assertThat(rules.columns()).extracting(Column::name).containsExactly("age", "city", "zip");
    assertThat(rules.features()).isNull();
    refused("built-in gradient models", "--model", ByCity.class.getName(), "--cross", "age:city");
  }

  @Test
  public void aTableIsFedOnlyByFeatures() {
    refused(
        "feeds its table w from column city",
        "--model",
        ByCity.class.getName(),
        "--ignore",
        "city");
  }

  /** A user's class with a table that one column feeds. */
  public static final class ByCity implements Trainer {
    @Override
    public Target target() {
      return Target.BINARY;
    }

    @Override
    public List<Table> tables(Setup setup) {
      return List.of(Table.sparse("w", 1).fedBy(List.of("city")));
    }

    @Override
    public double gradient(Batch batch, Values weights, Values gradient) {
      return 0;
    }

    @Override
    public void predict(Batch batch, Values weights, float[] scores) {}
  }

  private String[] onTable(String... more) {
    return ObjectArrays.concat(
        new String[] {"--input", client.path("t.csv"), "--label", "y"}, more, String.class);
  }

  private FeatureRules rules(String... options) throws IOException {
    return ((JobType.Training) client.checked(onTable(options)).type()).rules();
  }

  private void refused(String message, String... options) {
    assertThat(client.check(onTable(options))).isEqualTo(2);
    assertThat(client.err()).contains(message);
  }
}
