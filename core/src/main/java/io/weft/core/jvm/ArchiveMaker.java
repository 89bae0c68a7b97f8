package io.weft.core.jvm;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.HumanReadable;
import io.weft.core.Threads;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a missing archive, in a child JVM that loads a {@link ClassSet} and exits. That takes some
 * seconds of one core and about 250 MB. The archive is written under another name, and published by
 * a rename.
 *
 * <p>A lock on a file keeps the processes of one machine from making the same archive at once;
 * whoever does not get it does nothing. The child is a part of its container, so it is ended before
 * it could bring that near its {@link MemoryLimit}.
 */
public final class ArchiveMaker implements AutoCloseable {
  /**
   * The longest that the end of a job waits for an archive. Without the wait, short jobs would
   * never leave one.
   */
  public static final Duration LAST_WAIT = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(ArchiveMaker.class);
  private static final Duration DEADLINE = Duration.ofMinutes(5);
  private static final long WATCH_EVERY_MILLIS = 200;
  private static final long LEAST_FREE_BYTES = 1L << 30;
  private static final int LEAST_CONTAINER_MEGABYTES = 768;

  /** The exit codes after SIGKILL and SIGTERM, which say nothing against trying again. */
  private static final Set<Integer> KILLED = Set.of(137, 143);

  private final Thread thread;

  /**
   * False where a job has lately waited in vain. On so slow a node only a longer job leaves an
   * archive.
   */
  private final AtomicBoolean isWorthWaiting = new AtomicBoolean(true);

  private ArchiveMaker(Consumer<AtomicBoolean> work) {
    thread = Threads.named("class-archive").newThread(() -> work.accept(isWorthWaiting));
    thread.start();
  }

  /** The process that {@link #startAfterCommand} leaves behind. */
  public static void main(String[] args) {
    makeIfMissing(child -> false, new AtomicBoolean());
  }

  /**
   * For the end of a command that lacked its archive: leaves a process that makes it, at low
   * priority, for the next command.
   */
  public static void startAfterCommand() {
    String missing = System.getProperty(LaunchOptions.MISSING);
    // In a container, as of a scheduler, the process would count against its memory.
    if (missing == null || System.getenv("CONTAINER_ID") != null) {
      return;
    }
    ProcessBuilder maker =
        java("-D" + LaunchOptions.MISSING + "=" + missing, ArchiveMaker.class.getName());
    maker.command().add(0, "nice");
    maker.environment().put("CLASSPATH", LaunchOptions.ownClassPath());
    try {
      maker.redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    } catch (IOException e) {
      LOG.debug("No archive of shared classes is made.", e);
    }
  }

  /** Returns at once. If this JVM lacked its archive, a thread of its own makes it. */
  public static ArchiveMaker startInContainer(int megabytes) {
    return new ArchiveMaker(
        isWorthWaiting -> {
          if (megabytes >= LEAST_CONTAINER_MEGABYTES
              && System.getProperty(LaunchOptions.MISSING) != null) {
            makeIfMissing(new MemoryLimit(megabytes)::isEndangeredBy, isWorthWaiting);
          }
        });
  }

  public boolean isAtWork() {
    return thread.isAlive();
  }

  /**
   * Waits for an archive that is under way, for {@link #LAST_WAIT} at most, and then ends the
   * child.
   */
  @Override
  public void close() {
    Uninterruptibles.joinUninterruptibly(thread, isWorthWaiting.get() ? LAST_WAIT : Duration.ZERO);
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(1));
  }

  private static void makeIfMissing(
      Predicate<ProcessHandle> mustYield, AtomicBoolean isWorthWaiting) {
    try {
      ClassSet missing = ClassSet.valueOf(System.getProperty(LaunchOptions.MISSING));
      ClassArchive archive =
          ClassArchive.of(missing, ClassPath.of(LaunchOptions.ownClassPath()).orElseThrow())
              .orElse(null);
      if (archive != null) {
        isWorthWaiting.set(!ClassArchive.isRecent(archive.lateMark()));
        makeUnderLock(archive, mustYield);
      }
    } catch (IOException | RuntimeException e) {
      LOG.info(
          "No archive of shared classes was made, so JVMs start more slowly: {}", e.toString());
    }
  }

  static void makeUnderLock(ClassArchive archive, Predicate<ProcessHandle> mustYield)
      throws IOException {
    try (FileChannel file =
            FileChannel.open(
                archive.sibling(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        FileLock lock = file.tryLock()) {
      if (lock == null || archive.find().isPresent()) {
        return;
      }
      if (archive.folder().path().toFile().getUsableSpace() < LEAST_FREE_BYTES) {
        throw new IOException("The disk of " + archive.folder().path() + " is nearly full.");
      }
      try {
        make(archive, mustYield);
      } catch (InterruptedException e) {
        if (!ClassArchive.isRecent(archive.lateMark())) {
          Files.write(archive.lateMark(), new byte[0]);
        }
        throw new IOException("The job ended first.", e);
      } finally {
        removeDrafts(archive);
        archive.folder().trim();
      }
    }
  }

  private static void make(ClassArchive archive, Predicate<ProcessHandle> mustYield)
      throws IOException, InterruptedException {
    removeDrafts(archive);
    // A name of its own, because the child of a maker that was killed may still be writing.
    Path draft = archive.sibling(".draft-" + Long.toHexString(System.nanoTime()));
    Path output = Path.of(draft + ".out");
    LOG.info(
        "Making an archive of shared classes in {}, so that later JVMs start sooner.",
        archive.folder().path());
    Stopwatch time = Stopwatch.createStarted();
    JarOrder order = JarOrder.of(archive.jars(), archive.classes().classFiles());
    Process child = startChild(archive.classes(), order.leadersOf(archive.jars()), draft, output);
    try {
      do {
        if (mustYield.test(child.toHandle())) {
          throw new IOException("The container has no memory to spare for it.");
        }
      } while (!child.waitFor(WATCH_EVERY_MILLIS, TimeUnit.MILLISECONDS)
          && time.elapsed().compareTo(DEADLINE) < 0);
    } finally {
      child.destroyForcibly().onExit().join();
    }
    if (child.exitValue() == 0 && Files.exists(draft)) {
      Path published =
          Files.move(draft, archive.placeFor(draft, order), StandardCopyOption.ATOMIC_MOVE);
      LOG.info("Made {} in {}.", published, HumanReadable.time(time.elapsed()));
    } else if (KILLED.contains(child.exitValue()) && time.elapsed().compareTo(DEADLINE) < 0) {
      throw new IOException("Its JVM was killed.");
    } else {
      Files.move(output, archive.failureLog(), StandardCopyOption.REPLACE_EXISTING);
      archive.failureLog().toFile().setLastModified(System.currentTimeMillis());
      throw new IOException("This Java did not write one. See " + archive.failureLog() + ".");
    }
  }

  private static Process startChild(ClassSet classes, List<String> jars, Path draft, Path output)
      throws IOException {
    Path classPath = Path.of(draft + ".options");
    Files.write(
        classPath,
        LaunchOptions.argumentFile(List.of("-cp", String.join(File.pathSeparator, jars))));
    ProcessBuilder builder =
        java(
            "-XX:ArchiveClassesAtExit=" + draft,
            "-XX:ErrorFile=" + draft + ".crash",
            "-XX:CompressedClassSpaceSize=" + classSpaceOf(classes),
            "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
            "@" + classPath,
            ClassSet.class.getName(),
            classes.name());
    // Most of the work is in large hash tables, which huge pages make a fifth quicker.
    builder.environment().put("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    Process child = builder.redirectOutput(output.toFile()).start();
    MemoryLimit.markExpendable(child.toHandle());
    return child;
  }

  /**
   * Java 25 also takes this as the room for the whole archive. In a container, YARN counts the
   * address space.
   */
  private static String classSpaceOf(ClassSet classes) {
    if (classes != ClassSet.CONTAINER) {
      return "256m";
    }
    return Runtime.version().feature() > 21 ? "80m" : "32m";
  }

  /** A JVM like this one, with little memory and address space. */
  private static ProcessBuilder java(String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx128m",
            "-Xmn8m",
            "-Xss512k",
            "-XX:ReservedCodeCacheSize=8m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData");
    builder.command().addAll(List.of(arguments));
    // These may name an agent, with which the JVM makes no archive.
    builder.environment().keySet().removeAll(LaunchOptions.OPTION_VARIABLES);
    return builder.redirectInput(new File("/dev/null")).redirectErrorStream(true);
  }

  private static void removeDrafts(ClassArchive archive) throws IOException {
    for (File file : archive.folder().files()) {
      if (file.getName().startsWith(archive.key() + ".draft-")) {
        Files.deleteIfExists(file.toPath());
      }
    }
  }
}
