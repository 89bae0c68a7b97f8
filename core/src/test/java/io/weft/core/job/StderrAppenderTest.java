package io.weft.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.spi.LoggingEvent;
import org.junit.Test;

public class StderrAppenderTest {
  private static final Logger LOGGER = Logger.getLogger("io.weft.Some");

  @Test
  public void aLineIsAsLog4jsPatternWouldWriteIt() {
    PatternLayout pattern = new PatternLayout("%d{ISO8601} %-5p %c{1}: %m%n");
    for (long millis : List.of(0L, 1L, 100L, 59_999L, 60_000L, 1_798_889_884_267L)) {
      for (Level level : List.of(Level.INFO, Level.ERROR)) {
        LoggingEvent event = new LoggingEvent("", LOGGER, millis, level, "100% done", null);
        assertThat(StderrAppender.format(event, ZoneId.systemDefault()))
            .isEqualTo(pattern.format(event));
      }
    }
  }

  @Test
  public void aStackTraceFollowsItsLine() {
    LoggingEvent event =
        new LoggingEvent("", LOGGER, 0, Level.WARN, "Failed.", new IOException("why"));
    assertThat(StderrAppender.format(event, ZoneId.of("UTC")))
        .startsWith("1970-01-01 00:00:00,000 WARN  Some: Failed.\njava.io.IOException: why\n\tat ");
  }
}
