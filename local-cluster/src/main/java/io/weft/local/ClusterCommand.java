package io.weft.local;

import io.weft.client.cli.ExitCode;
import io.weft.core.HumanReadable;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;

/** {@code cluster}: a local cluster in the foreground until a signal ends it. Main thread. */
final class ClusterCommand {
  static final String HELP =
      ClusterOptions.USAGE
          + "\n"
          + """
          Runs YARN and HDFS on this machine, on loopback, until Ctrl-C or SIGTERM.

            --dir DIR          For the cluster's files. DIR/conf appears once it is ready, for
                               HADOOP_CONF_DIR. Each start begins with an empty HDFS.
            --nodes N          NodeManagers, of 8 GB and 8 cores each. Default: 3.
            --gpus-per-node N  The count of yarn.io/gpu that each offers. Default: no such resource.
            -D key=value       A Hadoop setting. May be repeated.
          """;

  private ClusterCommand() {}

  static ExitCode run(List<String> arguments, PrintStream err)
      throws IOException, InterruptedException {
    ClusterOptions options = ClusterOptions.parse(arguments);
    ClusterFolder folder = ClusterFolder.claim(options.dir());
    String nodes = HumanReadable.count(options.shape().nodes(), "node");
    err.println("Starting HDFS and YARN with " + nodes + ".");
    try (LocalCluster cluster = LocalCluster.start(folder, options.shape(), options.overrides())) {
      err.println("The cluster is ready. Ctrl-C stops it.");
      err.println("  Web page:        " + cluster.webPage());
      err.println("  Its log:         " + folder.log());
      err.println("  Container logs:  " + folder.containerLogs());
      err.println("  To use it:       export HADOOP_CONF_DIR=" + folder.conf());
      cluster.awaitStop();
    }
    return ExitCode.SUCCEEDED;
  }
}
