package io.weft.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.Test;

public class RelaunchTest {
  private static final List<String> OF_YARNS_SCRIPT =
      List.of(
          "-Dproc_jar",
          "-Djava.net.preferIPv4Stack=true",
          "-Xmx1g",
          "--add-opens=java.base/java.lang=ALL-UNNAMED");

  @Test
  public void theOptionsOfYarnsScriptArePassedOn() {
    assertThat(Relaunch.canPassOn(OF_YARNS_SCRIPT, List.of("submit", "--name", "a 'b' @c")))
        .isTrue();
  }

  @Test
  public void whatASecondJvmWouldSeeDifferentlyKeepsTheCommandInTheFirst() {
    for (String option :
        List.of(
            "-agentlib:jdwp=server=y",
            "-javaagent:a.jar",
            "-Dcom.sun.management.jmxremote.port=1",
            "-Xlog:gc:file=a",
            "-Da=é")) {
      assertThat(Relaunch.canPassOn(List.of(option), List.of("status"))).as(option).isFalse();
    }
    for (String word : List.of("größe", "/dev/fd/3", "--conf=/proc/self/fd/3")) {
      assertThat(Relaunch.canPassOn(OF_YARNS_SCRIPT, List.of("submit", word))).as(word).isFalse();
    }
  }
}
