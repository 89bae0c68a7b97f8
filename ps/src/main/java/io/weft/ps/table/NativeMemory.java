package io.weft.ps.table;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Memory outside the heap, which is read and written by address. A server spends most of its time
 * waiting for memory, and how many of those waits a processor can overlap depends on how few
 * instructions each read takes. Reading paged arrays or buffers at random, with their bounds
 * checks, takes twice as long.
 *
 * <p>The memory is that of direct buffers, so it counts against the JVM's limit for those, and is
 * freed with this object. An address is valid only while the object that gave it is reachable. No
 * address leaves {@link RowStore}, {@link RowIndex} and their callers in this package, and none is
 * made from a frame's content.
 *
 * <p>Java 17 has no other way to use addresses than {@code sun.misc.Unsafe}.
 */
final class NativeMemory {
  static final int CACHE_LINE_BYTES = 64;
  private static final int LARGEST_SLAB_BYTES = 4 << 20;

  /** Up to so many floats are copied one by one, which is quicker than a call to copy them. */
  private static final int FEW_FLOATS = 8;

  private static final Object UNSAFE = field("theUnsafe");
  private static final long FIRST_FLOAT = (int) field("ARRAY_FLOAT_BASE_OFFSET");
  private static final MethodHandle GET_INT = method("getInt", long.class);
  private static final MethodHandle GET_LONG = method("getLong", long.class);
  private static final MethodHandle GET_FLOAT = method("getFloat", long.class);
  private static final MethodHandle PUT_LONG = method("putLong", long.class, long.class);
  private static final MethodHandle PUT_FLOAT = method("putFloat", long.class, float.class);
  private static final MethodHandle COPY =
      method("copyMemory", Object.class, long.class, Object.class, long.class, long.class);
  private static final MethodHandle FIELD_OFFSET = method("objectFieldOffset", Field.class);
  private static final MethodHandle GET_LONG_FIELD = method("getLong", Object.class, long.class);
  private static final MethodHandle FREE = method("invokeCleaner", ByteBuffer.class);

  private final List<ByteBuffer> slabs = new ArrayList<>();
  private long next;
  private long end;

  /** The address of so many new bytes, all zero, at the start of a cache line. */
  long allocate(int bytes) {
    int aligned = (bytes + CACHE_LINE_BYTES - 1) & -CACHE_LINE_BYTES;
    if (end - next < aligned) {
      // A slab has room for as many allocations as there have been slabs, so a small table is
      // small.
      int count = Math.max(1, Math.min(slabs.size(), LARGEST_SLAB_BYTES / aligned));
      ByteBuffer slab = ByteBuffer.allocateDirect(count * aligned + CACHE_LINE_BYTES);
      slabs.add(slab);
      next = (addressOf(slab) + CACHE_LINE_BYTES - 1) & -CACHE_LINE_BYTES;
      end = next + (long) count * aligned;
    }
    next += aligned;
    return next - aligned;
  }

  /** Frees the memory now, and not when the collector finds it. Its addresses are then invalid. */
  void free() {
    try {
      for (ByteBuffer slab : slabs) {
        FREE.invokeExact(slab);
      }
    } catch (Throwable e) {
      throw failed(e);
    }
    slabs.clear();
    end = next;
  }

  /**
   * Reads at each address, to bring that memory into the processor's cache. The caller must use the
   * result, or the JIT drops the reads.
   */
  static int touch(long[] addresses, int count, int offset) {
    int sum = 0;
    try {
      for (int i = 0; i < count; i++) {
        sum += (int) GET_INT.invokeExact(addresses[i] + offset);
      }
    } catch (Throwable e) {
      throw failed(e);
    }
    return sum;
  }

  static long getLong(long address) {
    try {
      return (long) GET_LONG.invokeExact(address);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  static void putLong(long address, long value) {
    try {
      PUT_LONG.invokeExact(address, value);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  static float getFloat(long address) {
    try {
      return (float) GET_FLOAT.invokeExact(address);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  static void putFloat(long address, float value) {
    try {
      PUT_FLOAT.invokeExact(address, value);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  /** Copies floats from an address into an array. */
  static void read(long address, float[] target, int at, int count) {
    if (count > FEW_FLOATS) {
      copy(null, address, target, offsetOf(target, at, count), count);
      return;
    }
    for (int j = 0; j < count; j++) {
      target[at + j] = getFloat(address + (long) j * Float.BYTES);
    }
  }

  /** The reverse of {@link #read}. */
  static void write(float[] source, int at, long address, int count) {
    if (count > FEW_FLOATS) {
      copy(source, offsetOf(source, at, count), null, address, count);
      return;
    }
    for (int j = 0; j < count; j++) {
      putFloat(address + (long) j * Float.BYTES, source[at + j]);
    }
  }

  /**
   * Copies {@code width} floats from each of some addresses, one run after another, into an array.
   *
   * @param offset in bytes, added to each address
   */
  static void gather(
      long[] addresses, int from, int count, int offset, int width, float[] target, int at) {
    if (width == 1) {
      for (int i = 0; i < count; i++) {
        target[at + i] = getFloat(addresses[from + i] + offset);
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      read(addresses[from + i] + offset, target, at + i * width, width);
    }
  }

  /** The reverse of {@link #gather}, from the start of the array. */
  static void scatter(
      float[] source, long[] addresses, int from, int count, int offset, int width) {
    if (width == 1) {
      for (int i = 0; i < count; i++) {
        putFloat(addresses[from + i] + offset, source[i]);
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      write(source, i * width, addresses[from + i] + offset, width);
    }
  }

  static void copy(long from, long to, int floats) {
    copy(null, from, null, to, floats);
  }

  private static void copy(
      @Nullable Object source, long from, @Nullable Object target, long to, int floats) {
    try {
      COPY.invokeExact(source, from, target, to, (long) floats * Float.BYTES);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  private static long offsetOf(float[] array, int at, int count) {
    return FIRST_FLOAT + (long) Objects.checkFromIndexSize(at, count, array.length) * Float.BYTES;
  }

  private static long addressOf(ByteBuffer direct) {
    try {
      long offset = (long) FIELD_OFFSET.invokeExact(Buffer.class.getDeclaredField("address"));
      return (long) GET_LONG_FIELD.invokeExact((Object) direct, offset);
    } catch (Throwable e) {
      throw failed(e);
    }
  }

  private static Object field(String name) {
    try {
      Field field = Class.forName("sun.misc.Unsafe").getDeclaredField(name);
      field.setAccessible(true);
      return requireNonNull(field.get(null));
    } catch (ReflectiveOperationException e) {
      throw failed(e);
    }
  }

  private static MethodHandle method(String name, Class<?>... parameters) {
    try {
      return MethodHandles.lookup()
          .unreflect(UNSAFE.getClass().getMethod(name, parameters))
          .bindTo(UNSAFE);
    } catch (ReflectiveOperationException e) {
      throw failed(e);
    }
  }

  private static RuntimeException failed(Throwable cause) {
    Throwables.throwIfUnchecked(cause);
    return new IllegalStateException("This JVM gives no access to native memory.", cause);
  }
}
