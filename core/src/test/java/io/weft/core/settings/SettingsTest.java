package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.Test;

/** Values as users type them, and what is said of the others. */
public class SettingsTest {
  private static final Settings NONE = new Settings(Map.of());

  @Test
  public void sizesAreMegabytesInPowersOf1024() {
    Map.of("512m", 512, "1536MB", 1536, " 4G ", 4096, "1.5g", 1536, "2 GiB", 2048, "1024g", 1 << 20)
        .forEach(
            (text, megabytes) ->
                assertThat(read(Options.WORKER_MEMORY, text)).isEqualTo(megabytes));
    assertRefused(
        Options.WORKER_MEMORY,
        "a size with its unit",
        "4096",
        "511m",
        "0.4g",
        "-1g",
        "4k",
        "1,5g",
        "");
  }

  @Test
  public void aSizeThatDoesNotFitIsRefusedAndNotCutDown() {
    assertThat(read(Options.WORKER_MEMORY, "2097151g")).isEqualTo(2_147_482_624);
    assertRefused(Options.WORKER_MEMORY, "a size", "2097152g", "4194304g");
  }

  @Test
  public void timesNeedAUnit() {
    Map.of("500ms", 500, "1.5s", 1500, "10 M", 600_000, "2h", 7_200_000, "1d", 86_400_000)
        .forEach((text, millis) -> assertThat(read(Options.START_TIMEOUT, text)).hasMillis(millis));
    assertRefused(Options.START_TIMEOUT, "a time above zero", "30", "0s", "0.1ms", "-1s", "1m30s");
  }

  @Test
  public void wholeNumbersKeepToTheirRange() {
    assertThat(read(Options.SERVERS, " 1 ")).isEqualTo(1);
    assertThat(read(Options.SERVERS, "1024")).isEqualTo(1024);
    assertRefused(
        Options.SERVERS, "a whole number from 0 to 1024.", "-1", "1025", "2.0", "4294967297", "");
    assertThat(read(Options.SEED, "-9223372036854775808")).isEqualTo(Long.MIN_VALUE);
    assertRefused(Options.SEED, "a whole number.", "9223372036854775808", "1e3");
  }

  @Test
  public void fractionsKeepToTheirRange() {
    assertThat(read(Options.LEARNING_RATE, "1e-3")).isEqualTo(0.001);
    assertThat(read(Options.L1, "0")).isZero();
    assertThat(read(Options.QUORUM, "1")).isEqualTo(1);
    assertRefused(
        Options.LEARNING_RATE, "a number above 0", "0", "-1", "NaN", "Infinity", "1e39", "0,1");
    assertRefused(Options.L1, "a number, 0 or more", "-1e-9", "NaN");
    assertRefused(Options.QUORUM, "a number above 0 and at most 1", "0", "1.01", "95", "95%");
  }

  @Test
  public void aRateThatIsZeroAsAFloatIsRefused() {
    assertRefused(Options.LEARNING_RATE, "a number above 0", "1e-60");
  }

  @Test
  public void workersAreANumberOrARange() {
    assertThat(read(Options.WORKERS, "3")).isEqualTo(new WorkerRange(3, 3));
    assertThat(read(Options.WORKERS, "2:8")).isEqualTo(new WorkerRange(2, 8));
    assertRefused(Options.WORKERS, "N, or MIN:MAX", "8:2");
    assertRefused(
        Options.WORKERS, "a whole number from 1 to 4096", "0", "2:", ":2", "1:2:3", "1:4097");
  }

  @Test
  public void wordsIgnoreCaseAndARefusalListsThem() {
    assertThat(read(Options.OPTIMIZER, " AdaGrad")).isEqualTo(OptimizerKind.ADAGRAD);
    assertThat(read(Options.OVERWRITE, "TRUE")).isTrue();
    assertThat(read(Options.OVERWRITE, "false")).isFalse();
    assertRefused(Options.MODE, "async or sync.", "bsp");
    assertRefused(Options.OVERWRITE, "true or false.", "yes", "");
    assertRefused(Options.QUEUE, "some text.", " ");
  }

  @Test
  public void aListSplitsAtCommasOutsideBraces() {
    assertThat(read(Options.INPUT_PATHS, " a, day={1,{2,3}}/*,,b c,"))
        .containsExactly("a", "day={1,{2,3}}/*", "b c");
  }

  @Test
  public void everyDefaultIsAValueThatItsOptionTakes() {
    for (Option<?> option : Options.ALL) {
      assertThat(NONE.find(option).isPresent())
          .as(option.flag())
          .isEqualTo(option.fallback() != null);
    }
    assertThat(Options.ALL)
        .extracting(Option::name)
        .doesNotHaveDuplicates()
        .noneMatch(name -> name.contains("."));
    assertThatThrownBy(() -> NONE.get(Options.OUTPUT)).hasMessage("--output is required.");
  }

  @Test
  public void pairsAreKeptApartAndUnknownKeysRefused() {
    Settings settings = new Settings(Map.of("weft.env.A.b", "x=y", "weft.param.rank", "8"));
    assertThat(settings.pairs(Options.ENV)).containsExactly(entry("A.b", "x=y"));
    for (String key : List.of("weft.epoch", "epochs", "weft.env", "weft.env.", "weft.seed.x")) {
      assertThatThrownBy(() -> new Settings(Map.of(key, "1")))
          .hasMessage("Unknown key " + key + ".");
    }
  }

  @Test
  public void theFingerprintIgnoresSpellingAndTheJobsSize() {
    Settings one = NONE.with(Options.L2, "0.001");
    Settings other =
        new Settings(
            Map.of(
                "weft.l2",
                " 1E-3",
                "weft.mode",
                "SYNC",
                "weft.seed",
                "01",
                "weft.quorum",
                "1.0",
                "weft.workers",
                "9",
                "weft.servers",
                "3",
                "weft.epochs",
                "50",
                "weft.env.A",
                "b"));
    assertThat(other.fingerprint()).isEqualTo(one.fingerprint());
  }

  @Test
  public void minusZeroHasTheFingerprintOfZero() {
    assertThat(NONE.with(Options.L1, "-0.0").fingerprint()).isEqualTo(NONE.fingerprint());
  }

  @Test
  public void theFingerprintChangesWithAllThatShapesTheModel() {
    for (String pair :
        List.of(
            "model=x",
            "param.rank=8",
            "batch-size=7",
            "optimizer=sgd",
            "learning-rate=3",
            "l1=1",
            "l2=1",
            "seed=2",
            "mode=async",
            "patience=2",
            "features=plain",
            "cross=a:b",
            "positive-class=no",
            "numeric=a",
            "missing=x",
            "group=a",
            "quorum=0.5",
            "lanes=3")) {
      String[] sides = pair.split("=");
      assertThat(new Settings(Map.of("weft." + sides[0], sides[1])).fingerprint())
          .as(pair)
          .isNotEqualTo(NONE.fingerprint());
    }
  }

  private static <T> T read(Option<T> option, String text) {
    return NONE.with(option, text).get(option);
  }

  private static void assertRefused(Option<?> option, String allowed, String... texts) {
    for (String text : texts) {
      assertThatThrownBy(() -> NONE.with(option, text), text)
          .isInstanceOf(BadSettingException.class)
          .hasMessageStartingWith(option.flag() + " is \"" + text + "\". It must be " + allowed);
    }
  }

  @Test
  public void anOptionThatAStoredFingerprintLacksHadItsDefault() {
    Map<String, String> older = new TreeMap<>(NONE.with(Options.L1, "2").fingerprint());
    older.remove(Options.SEED.flag());

    assertThat(Settings.withNewerOptions(older))
        .isEqualTo(NONE.with(Options.L1, "2").fingerprint())
        .isNotEqualTo(NONE.with(Options.L1, "2").with(Options.SEED, "5").fingerprint());
  }
}
