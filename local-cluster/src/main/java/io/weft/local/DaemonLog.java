package io.weft.local;

import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.RollingFileAppender;

/** Takes all of this JVM's logging off the console and into one file. Safe for any thread. */
final class DaemonLog {
  private DaemonLog() {}

  static void sendTo(Path file) throws IOException {
    RollingFileAppender appender =
        new RollingFileAppender(new PatternLayout("%d{ISO8601} %-5p %c{1}: %m%n"), file.toString());
    appender.setMaxFileSize("100MB");
    LogManager.resetConfiguration();
    Logger.getRootLogger().setLevel(Level.INFO);
    Logger.getRootLogger().addAppender(appender);

    // Jersey and Guice use the JDK's logging.
    java.util.logging.LogManager.getLogManager().reset();
    java.util.logging.Logger.getLogger("").addHandler(new Bridge());
  }

  private static final class Bridge extends Handler {
    @Override
    public void publish(LogRecord record) {
      Logger.getLogger(String.valueOf(record.getLoggerName()))
          .info(new SimpleFormatter().formatMessage(record), record.getThrown());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
