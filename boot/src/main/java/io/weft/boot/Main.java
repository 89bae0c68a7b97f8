package io.weft.boot;

/** What {@code yarn jar weft.jar} and an Oozie action run. */
public final class Main {
  private static final int REFUSED = 2;

  private Main() {}

  public static void main(String[] args) throws Throwable {
    if (ThisJava.isTooOld()) {
      System.err.println(
          ThisJava.tooOldMessage("this command")
              + " Run it with JAVA_HOME set to a newer one, and name the nodes' with --java-home.");
      System.exit(REFUSED);
    }
    RuntimeJar.call("io.weft.client.Relaunch", "main", (Object) args);
  }
}
