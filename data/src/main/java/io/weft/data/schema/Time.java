package io.weft.data.schema;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A date, a time of day or both.
 *
 * @param seconds since 1970 began, on the clock that the value was written by: UTC for an instant.
 *     For a time of day, since midnight
 */
public record Time(Form form, long seconds, int nanos) {
  /** Which parts the value has. */
  public enum Form {
    DATE,
    TIME_OF_DAY,
    LOCAL,
    INSTANT
  }

  private static final int SECONDS_PER_DAY = 86_400;
  private static final int NANOS_PER_SECOND = 1_000_000_000;

  /**
   * ISO 8601, also with spaces between its parts as databases write them, and with the other dates
   * that can mean only one day.
   */
  private static final DateTimeFormatter TEXT =
      new DateTimeFormatterBuilder()
          .appendPattern(
              "[uuuu-MM-dd['T'][ ]][uuuu/M/d[ ]][d.M.uuuu[ ]][d MMM uuuu[ ]][MMM d, uuuu[ ]]")
          .appendOptional(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[ ][XXX][X]['UTC']")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  public static Time ofDay(long epochDay) {
    return new Time(Form.DATE, epochDay * SECONDS_PER_DAY, 0);
  }

  /** A count of units, of which so many make a second. */
  public static Time of(Form form, long count, int perSecond) {
    return new Time(
        form,
        Math.floorDiv(count, perSecond),
        Math.floorMod(count, perSecond) * (NANOS_PER_SECOND / perSecond));
  }

  /** Null if the text is no time. */
  static @Nullable Time parse(String text) {
    try {
      return of(TEXT.parse(text));
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** Null if the value has neither a date nor a time of day. */
  static @Nullable Time of(TemporalAccessor value) {
    if (value.isSupported(ChronoField.INSTANT_SECONDS)) {
      return new Time(
          Form.INSTANT,
          value.getLong(ChronoField.INSTANT_SECONDS),
          value.get(ChronoField.NANO_OF_SECOND));
    }
    LocalDate date = value.query(TemporalQueries.localDate());
    LocalTime time = value.query(TemporalQueries.localTime());
    if (time == null) {
      return date == null ? null : ofDay(date.toEpochDay());
    }
    long midnight = date == null ? 0 : date.toEpochDay() * SECONDS_PER_DAY;
    return new Time(
        date == null ? Form.TIME_OF_DAY : Form.LOCAL,
        midnight + time.toSecondOfDay(),
        time.get(ChronoField.NANO_OF_SECOND));
  }

  public static int hourOf(long seconds) {
    return Math.floorMod(seconds, SECONDS_PER_DAY) / 3600;
  }

  /** From 0 for Monday. 1970 began on a Thursday. */
  public static int weekdayOf(long seconds) {
    return Math.floorMod(Math.floorDiv(seconds, SECONDS_PER_DAY) + 3, 7);
  }

  double number() {
    return seconds + nanos / (double) NANOS_PER_SECOND;
  }

  /** In ISO 8601. */
  @Override
  public String toString() {
    Instant instant = Instant.ofEpochSecond(seconds, nanos);
    return switch (form) {
      case DATE -> LocalDate.ofInstant(instant, ZoneOffset.UTC).toString();
      case TIME_OF_DAY -> DateTimeFormatter.ISO_LOCAL_TIME.format(instant.atOffset(ZoneOffset.UTC));
      case LOCAL -> instant.toString().replace("Z", "");
      case INSTANT -> instant.toString();
    };
  }
}
