package io.weft.it.trainer;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A fault that a test can have a {@link ControlledTrainer} cause in its own task. */
public enum InjectedFault {
  /** Waits for ever, while the rest of the process lives. */
  HANG,
  /** Writes {@link #EXIT_MESSAGE} to standard error, and exits with code 3. */
  EXIT,
  /** Starts a process that leaves its parent, its process group and its session. */
  SPAWN,
  FILL_HEAP,
  FILL_DIRECT_MEMORY,
  /** Holds over 1 GB together with a child process, without passing the limit on address space. */
  FILL_CONTAINER,
  /** Maps 8 GB, and touches none of it. */
  MAP_ADDRESS_SPACE;

  public static final String EXIT_MESSAGE = "the licence server said no";

  private static final int MEGABYTE = 1 << 20;

  void inject() {
    try {
      switch (this) {
        case HANG -> waitForEver();
        case EXIT -> {
          System.err.println(EXIT_MESSAGE);
          Runtime.getRuntime().halt(3);
        }
        case SPAWN -> shell("setsid sleep 900 &");
        case FILL_HEAP -> hoard(() -> new byte[MEGABYTE]);
        case FILL_DIRECT_MEMORY -> hoard(() -> ByteBuffer.allocateDirect(MEGABYTE));
        case FILL_CONTAINER -> fillAndWait();
        case MAP_ADDRESS_SPACE -> mapAndWait();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void waitForEver() {
    new Semaphore(0).acquireUninterruptibly();
  }

  private static void shell(String script) throws IOException {
    new ProcessBuilder("sh", "-c", script).inheritIO().start();
  }

  private static void hoard(Supplier<Object> piece) {
    List<Object> pieces = new ArrayList<>();
    while (pieces.size() < Integer.MAX_VALUE) {
      pieces.add(piece.get());
    }
  }

  private static void fillAndWait() throws IOException {
    List<byte[]> held = Stream.generate(() -> new byte[MEGABYTE]).limit(400).toList();
    shell("dd if=/dev/zero bs=600M count=1 iflag=fullblock | sleep 900");
    try {
      waitForEver();
    } finally {
      Reference.reachabilityFence(held);
    }
  }

  private static void mapAndWait() throws IOException {
    List<ByteBuffer> maps = new ArrayList<>();
    try (RandomAccessFile hole = new RandomAccessFile("hole", "rw")) {
      while (maps.size() < 8) {
        maps.add(hole.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1024L * MEGABYTE));
      }
      waitForEver();
    }
  }
}
