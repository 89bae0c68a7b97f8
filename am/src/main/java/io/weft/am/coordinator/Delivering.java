package io.weft.am.coordinator;

import com.google.common.collect.Maps;
import io.weft.core.control.Cast;
import io.weft.core.control.Duty;
import io.weft.core.control.Ending;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Framework;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The program has succeeded. What is left of it is stopped, and the ranks' output is gathered. */
final class Delivering implements Scene {
  private final Troupe troupe;
  private final Cast cast;
  private long id;
  private @Nullable Succeeded success;

  Delivering(Troupe troupe, Cast cast) {
    this.troupe = troupe;
    this.cast = cast;
    this.id = troupe.context.nextStamp();
  }

  @Nullable Succeeded success() {
    return success;
  }

  @Override
  public Scene advance() {
    // With TensorFlow the chief decides; otherwise a rank's lost output must be made again.
    List<Seat> givers =
        troupe.workers().stream().filter(seat -> seat.hasEnded(Ending.Kind.DONE)).toList();
    if (troupe.framework == Framework.TENSORFLOW
        ? troupe.seats.get(0).isLost()
        : givers.size() < troupe.workers().size()) {
      troupe.output.forget();
      return new Halting(troupe, cast, List.of());
    }
    troupe.uploading.reconcile(troupe.workers(), true);
    troupe.output.maybeRequest();
    String folder = troupe.output.path();
    List<TaskState.Transferred> sent =
        givers.stream().flatMap(seat -> seat.transferred(id).stream()).toList();
    Optional<String> error =
        sent.stream().map(TaskState.Transferred::error).filter(Objects::nonNull).findFirst();
    if (error.isPresent()) {
      troupe.output.onWriteFailed(error.get());
      id = troupe.context.nextStamp();
    } else if (folder != null && sent.size() == givers.size()) {
      merge(folder, givers);
    }
    return this;
  }

  @Override
  public Duty dutyOf(Seat seat) {
    String folder = troupe.output.path();
    return folder == null || !seat.isWorker() || !troupe.uploading.isSettled()
        ? troupe.duty(seat, cast, Duty.Program.Cue.HALT)
        : new Duty.Program(
            seat.run(),
            cast,
            Duty.Program.Cue.HALT,
            troupe.uploading.saved(),
            new Duty.Transfer(id, null, folder));
  }

  @Override
  public String activity() {
    return "gathering the program's output";
  }

  private void merge(String folder, List<Seat> givers) {
    TreeMap<String, TaskState.Part> parts = new TreeMap<>();
    for (Seat seat : givers) {
      TaskState.Transferred sent = seat.transferred(id).orElseThrow();
      for (int i = 0; i < sent.parts().size(); i++) {
        String name = sent.names().get(i);
        TaskState.Part part = sent.parts().get(i);
        TaskState.Part other = parts.putIfAbsent(name, part);
        if (other != null
            && (other.length() != part.length() || !other.checksum().equals(part.checksum()))) {
          clash(name);
        }
      }
    }
    parts.keySet().stream()
        .filter(name -> !parts.subMap(name + "/", name + "0").isEmpty())
        .forEach(this::clash);
    if (troupe.context.failure() == null) {
      success =
          new Succeeded(
              new Product.Files(
                  JobFiles.MODEL,
                  Map.copyOf(Maps.transformValues(parts, part -> folder + "/" + part.name()))),
              null,
              null,
              List.of(),
              0);
    }
  }

  private void clash(String name) {
    troupe.context.fail(
        "Two ranks wrote different files named %s in WEFT_OUTPUT_DIR. Let one rank write it, or put the rank in its name."
            .formatted(name));
  }
}
