package io.weft.core.job;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;

/**
 * Where the nodes have {@code libhadoop} and their codecs' native libraries. No key of YARN's says
 * so, but a cluster tells MapReduce, in the environment that its admin sets for every task.
 */
public final class HadoopNativePath {
  private static final String ADMIN_ENVIRONMENT = "mapreduce.admin.user.env";
  private static final String VARIABLE_KEY = ADMIN_ENVIRONMENT + ".LD_LIBRARY_PATH";

  /** The keys of {@code mapred-site.xml} that are read here. */
  public static final List<String> KEYS = List.of(ADMIN_ENVIRONMENT, VARIABLE_KEY);

  private static final Pattern ASSIGNMENT = Pattern.compile("(?:^|,)\\s*LD_LIBRARY_PATH=([^,]*)");

  /**
   * A folder may hold only plain characters and references to the node's variables. Anything else
   * could break the node's launch script.
   */
  private static final Pattern FOLDER =
      Pattern.compile("([\\w .,/+@=~-]|\\$\\w|\\$\\{\\w+}|\\{\\{\\w+}})++");

  private HadoopNativePath() {}

  /** The folders, with variables left for the node to expand. */
  static List<String> of(Configuration conf) {
    Matcher assignment = ASSIGNMENT.matcher(conf.get(ADMIN_ENVIRONMENT, ""));
    String path =
        conf.get(
            VARIABLE_KEY,
            assignment.find()
                ? assignment.group(1)
                : Environment.HADOOP_COMMON_HOME.$$() + "/lib/native");
    return Splitter.onPattern(":|<CPS>")
        .trimResults()
        .splitToStream(path)
        .filter(folder -> FOLDER.matcher(folder).matches())
        .toList();
  }
}
