package io.weft.core.control;

/** The kinds of task. */
public enum Role {
  SERVER("server"),
  WORKER("worker");

  private final String word;

  Role(String word) {
    this.word = word;
  }

  /** The role of a task such as {@code worker-3}. */
  public static Role of(String task) {
    return task.startsWith(SERVER.word) ? SERVER : WORKER;
  }

  public String word() {
    return word;
  }

  public String taskName(int index) {
    return word + "-" + index;
  }

  /** The option that sizes this role's containers. */
  public String memoryFlag() {
    return "--" + word + "-memory";
  }
}
