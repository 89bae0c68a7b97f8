package io.weft.am.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import org.junit.Test;

public class JobIdentityTest {
  @Test
  public void settingsShowTheirNamesAndNoSecret() {
    Settings settings =
        new Settings(
            Map.of(
                "weft.env.X",
                "s3cret",
                "weft.param.api_key",
                "s3cret",
                "weft.param.hidden",
                "8",
                "weft.input",
                "ftp://me:s3cret@host/a",
                "weft.keytab",
                "/my.keytab"));

    assertThat(JobIdentity.of("", "", settings, List.of()).settings())
        .isEqualTo(
            Map.of(
                "--env X",
                "<hidden>",
                "--param api_key",
                "<hidden>",
                "--param hidden",
                "8",
                "--input",
                "ftp://me:<hidden>@host/a",
                "--keytab",
                "/my.keytab"));
  }

  @Test
  public void aCommandLosesWhatFollowsASensitiveName() {
    assertThat(shown("train.py", "--password", "s3cret", "--api-key=s3cret", "--lr", "1"))
        .isEqualTo("train.py --password <hidden> --api-key=<hidden> --lr 1");
    assertThat(shown("sh", "-c", "HF_TOKEN=s3cret run")).isEqualTo("sh -c HF_TOKEN=<hidden>");
    assertThat(shown("sh", "-c", "run --secret s3cret")).isEqualTo("sh -c run --secret <hidden>");
    assertThat(shown("--tokenizer", "bert", "--max-tokens=5"))
        .isEqualTo("--tokenizer bert --max-tokens=5");
  }

  @Test
  public void headersJsonAndUrlsLoseTheirSecretsToo() {
    for (String word :
        List.of(
            "Authorization: Bearer s3cret",
            "--authorization=s3cret",
            "{\"api_key\":\"s3cret\"}",
            "password = 's3cret'",
            "s3a://id:a/s3cret@bucket/x")) {
      assertThat(shown(word)).contains("<hidden>").doesNotContain("s3cret");
    }
    assertThat(shown("--author=me", "hdfs://host:8020/a@b")).doesNotContain("<hidden>");
  }

  private static String shown(String... command) {
    return String.join(
        " ", JobIdentity.of("", "", new Settings(Map.of()), List.of(command)).command());
  }
}
