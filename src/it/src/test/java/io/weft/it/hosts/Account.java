package io.weft.it.hosts;

import java.util.Locale;

/** The Unix accounts that every host has beside root. Each has a group of its own. */
enum Account {
  /** Runs the NameNode and the DataNodes, and so is HDFS's superuser. */
  HDFS,
  /** Runs the ResourceManager, the NodeManagers and every container. It has no rights in HDFS. */
  YARN,
  /** An ordinary user, who submits the jobs. */
  SUBMITTER,
  /** Another ordinary user, who reads their results. */
  READER;

  private static final int FIRST_ID = 2001;

  String login() {
    return name().toLowerCase(Locale.ROOT);
  }

  int id() {
    return FIRST_ID + ordinal();
  }

  /** As a host sees it. */
  String home() {
    return "/tmp/home-" + login();
  }
}
