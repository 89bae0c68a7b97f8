package io.weft.core.job;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.TimeZone;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.spi.LoggingEvent;

/**
 * Writes a log to standard error, as the pattern {@code %d{ISO8601} %-5p %c{1}: %m%n} would.
 * Log4j's own appender and layout are set up by introspection and load every locale's calendar,
 * which would be a tenth of an agent's start.
 */
public final class StderrAppender extends AppenderSkeleton {
  @Override
  protected void append(LoggingEvent event) {
    // ZoneId would read the database of time zones a second time.
    int offsetMillis = TimeZone.getDefault().getOffset(event.getTimeStamp());
    System.err.print(format(event, ZoneOffset.ofTotalSeconds(offsetMillis / 1000)));
  }

  static String format(LoggingEvent event, ZoneId zone) {
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(event.getTimeStamp()), zone);
    String logger = event.getLoggerName();
    StringBuilder text = new StringBuilder(time.toLocalDate().toString());
    // A time with one nanosecond is always written in full, with its seconds and milliseconds.
    text.append(' ').append(time.toLocalTime().plusNanos(1).toString().replace('.', ','), 0, 12);
    text.append(' ').append(Strings.padEnd(event.getLevel().toString(), 5, ' '));
    text.append(' ').append(logger.substring(logger.lastIndexOf('.') + 1));
    text.append(": ").append(event.getRenderedMessage()).append('\n');
    if (event.getThrowableInformation() != null) {
      text.append(Throwables.getStackTraceAsString(event.getThrowableInformation().getThrowable()));
    }
    return text.toString();
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {}
}
