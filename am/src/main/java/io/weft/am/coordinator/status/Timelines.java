package io.weft.am.coordinator.status;

import com.google.common.collect.Maps;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.common.Overview.Span;
import io.weft.am.coordinator.common.Overview.TaskActivity;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What each task has been doing over time, in a bounded number of spans. */
final class Timelines {
  /** The limit for all tasks together, except that each may keep {@link #LEAST_SPANS_EACH}. */
  private static final int MOST_SPANS = 20_000;

  private static final int LEAST_SPANS_EACH = 8;

  private final CoordinatorContext context;
  private final Map<String, Integer> restarts = new HashMap<>();
  private final Map<String, List<Span>> spans = new LinkedHashMap<>();

  Timelines(CoordinatorContext context, Overview.Past past) {
    this.context = context;
    past.timelines().forEach((task, earlier) -> spans.put(task, new ArrayList<>(earlier)));
  }

  void reconcile(List<Task> tasks) {
    for (Task task : tasks) {
      // Until a task's agent has found the new master, assume that its activity has not changed.
      if (!(task.lifecycle() instanceof TaskLifecycle.Rejoining)) {
        Integer before = restarts.put(task.name, task.restarts());
        if (before != null
            && (before < task.restarts() || task.lifecycle() instanceof TaskLifecycle.Failed)) {
          markDown(task.name);
        }
        note(task.name, doing(task));
      }
    }
    if (spans.size() > tasks.size()) {
      Set<String> gone = new HashSet<>(spans.keySet());
      tasks.forEach(task -> gone.remove(task.name));
      gone.forEach(name -> note(name, TaskActivity.GONE));
    }
  }

  Map<String, List<Span>> byTask() {
    return new LinkedHashMap<>(Maps.transformValues(spans, List::copyOf));
  }

  /**
   * When one rank of a program fails, its peers usually do too, and only later is one of them
   * blamed. So a rank that has ended is waiting, until that turns out to have been its own failure.
   */
  private void markDown(String task) {
    List<Span> own = spans.getOrDefault(task, List.of());
    int last = own.size() - 1;
    if (last > 0 && own.get(last).doing() == TaskActivity.WAITING) {
      own.set(last, new Span(own.get(last).from(), TaskActivity.DOWN));
    }
    note(task, TaskActivity.DOWN);
  }

  private void note(String task, TaskActivity doing) {
    List<Span> own = spans.computeIfAbsent(task, unused -> new ArrayList<>());
    if (own.isEmpty() || own.get(own.size() - 1).doing() != doing) {
      own.add(new Span(context.wall(), doing));
      int room = Math.max(LEAST_SPANS_EACH, MOST_SPANS / spans.size());
      own.subList(0, Math.max(0, own.size() - room)).clear();
    }
  }

  private static TaskActivity doing(Task task) {
    if (task.lifecycle() instanceof TaskLifecycle.Running running) {
      if (!(running.state() instanceof TaskState.Program program)) {
        return running.state() instanceof TaskState.NoRun
            ? TaskActivity.STARTING
            : TaskActivity.RUNNING;
      }
      if (program.stage() instanceof RunStage.Ended) {
        return TaskActivity.WAITING;
      }
      return program.stage().startedIn().isPresent() ? TaskActivity.RUNNING : TaskActivity.STARTING;
    }
    if (task.isRetired()) {
      return TaskActivity.GONE;
    }
    if (task.restarts() > 0 || task.lifecycle() instanceof TaskLifecycle.Failed) {
      return TaskActivity.DOWN;
    }
    return task.lifecycle() instanceof TaskLifecycle.Unplaced
        ? TaskActivity.WAITING
        : TaskActivity.STARTING;
  }
}
