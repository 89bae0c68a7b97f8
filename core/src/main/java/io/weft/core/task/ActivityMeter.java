package io.weft.core.task;

import io.weft.core.control.ServerProgress;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** When a server applied batches since its last pulse, from which the master measures stalls. */
public final class ActivityMeter {
  private final LongSupplier millis;
  private boolean any;
  private long first;
  private long last;
  private long longestGap;
  private long longestGapSinceOrders;
  private boolean everApplied;

  public ActivityMeter(LongSupplier millis) {
    this.millis = millis;
  }

  public void onApplied() {
    long now = millis.getAsLong();
    longestGap = any ? Math.max(longestGap, now - last) : 0;
    longestGapSinceOrders = everApplied ? Math.max(longestGapSinceOrders, now - last) : 0;
    everApplied = true;
    first = any ? first : now;
    last = now;
    any = true;
  }

  public void onOrders() {
    longestGapSinceOrders = 0;
  }

  public long longestGapSinceOrders() {
    return longestGapSinceOrders;
  }

  public ServerProgress.@Nullable Activity take() {
    if (!any) {
      return null;
    }
    any = false;
    long now = millis.getAsLong();
    return new ServerProgress.Activity(now - first, now - last, longestGap);
  }
}
