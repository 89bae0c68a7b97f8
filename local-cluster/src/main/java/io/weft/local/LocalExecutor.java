package io.weft.local;

import org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Starts containers with this JVM's Java, unless they ask for another, and hides the user's own
 * Hadoop installation from them. Called on the NodeManager's threads.
 */
final class LocalExecutor extends DefaultContainerExecutor {
  @Override
  protected @Nullable String getNMEnvVar(String name) {
    if (name.equals("JAVA_HOME")) {
      return System.getProperty("java.home");
    }
    return name.startsWith("HADOOP_") ? null : super.getNMEnvVar(name);
  }
}
