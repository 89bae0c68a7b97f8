package io.weft.client.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Doubles;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.weft.client.cli.CommandException;
import io.weft.client.yarn.ClusterCapacity.RequiredContainers;
import io.weft.client.yarn.ClusterCapacity.Resources;
import io.weft.core.HumanReadable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.web.URLConnectionFactory;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;

/**
 * How many GPUs the Capacity scheduler lets one user hold in a queue: its guaranteed share times
 * its {@code user-limit-factor}, which is 1 by default, however idle the cluster is.
 *
 * @param guaranteed the queue's own share
 */
record UserLimit(String queue, Resources guaranteed, double factor) {
  private static final int TIMEOUT_MILLIS = 5000;

  /**
   * Reads a queue's factor from the ResourceManager's web service, the only place that gives it.
   * Empty if that fails, or if the queue is guaranteed no GPUs.
   */
  static Optional<UserLimit> ask(
      YarnConnection yarn, Configuration conf, String queue, Resources guaranteed) {
    try {
      String json = yarn.call(unused -> readScheduler(conf));
      return factorIn(JsonParser.parseString(json), queue)
          .filter(factor -> factor > 0 && guaranteed.gpus() > 0)
          .map(factor -> new UserLimit(queue, guaranteed, factor));
    } catch (CommandException | JsonParseException unknown) {
      return Optional.empty();
    }
  }

  /**
   * Refuses a job that needs more GPU workers than one user may have. Like the scheduler, it
   * compares the user's usage and the limit by the resource of which each has the largest share of
   * the cluster. The scheduler also rounds the limit up to a smallest container, and grants one
   * more container to a user who is at the limit.
   */
  void check(RequiredContainers required, Resources cluster, int stepMegabytes) {
    double share =
        Doubles.max(
            (factor * guaranteed.megabytes() + stepMegabytes - 1) / cluster.megabytes(),
            Math.ceil(factor * guaranteed.cores()) / cluster.cores(),
            factor * guaranteed.gpus() / cluster.gpus());
    int each = required.workers().shape().gpus();
    long most = (long) (share * cluster.gpus() + 1e-6) / each + 1;
    if (required.workers().count() > most) {
      throw CommandException.refused(
          "The job can never start. It needs %s with %s each, and one user can have %s in queue %s: its share is %s of %s, and its user-limit-factor is %s. Lower --workers (MIN:MAX starts with MIN), or have the factor raised."
              .formatted(
                  HumanReadable.count(required.workers().count(), "worker"),
                  HumanReadable.count(each, "GPU"),
                  most,
                  queue,
                  guaranteed.gpus(),
                  HumanReadable.count(cluster.gpus(), "GPU"),
                  factor));
    }
  }

  private static String readScheduler(Configuration conf) throws IOException {
    // The factory is never destroyed, because Hadoop before 3.3 has no method for that. At worst a
    // daemon thread stays.
    URLConnectionFactory web =
        URLConnectionFactory.newDefaultURLConnectionFactory(TIMEOUT_MILLIS, TIMEOUT_MILLIS, conf);
    try {
      // A standby ResourceManager redirects to the active one.
      String server = WebAppUtils.getRMWebAppURLWithScheme(new YarnConfiguration(conf));
      URL url = URI.create(server + "/ws/v1/cluster/scheduler").toURL();
      URLConnection connection = web.openConnection(url, UserGroupInformation.isSecurityEnabled());
      connection.setRequestProperty("Accept", "application/json");
      try (InputStream in = connection.getInputStream()) {
        return new String(in.readAllBytes(), UTF_8);
      }
    } catch (AuthenticationException e) {
      throw new IOException(e);
    }
  }

  /**
   * Searches the scheduler's JSON for a queue's {@code user-limit-factor}. The queue may be named
   * by its path, or by a short name that no other queue has.
   */
  private static Optional<Double> factorIn(JsonElement node, String name) {
    if (node instanceof JsonObject queue
        && Stream.of("queuePath", "queueName")
            .map(queue::get)
            .anyMatch(new JsonPrimitive(name)::equals)) {
      return Optional.ofNullable(queue.get("userLimitFactor")).map(JsonElement::getAsDouble);
    }
    Collection<JsonElement> children =
        node instanceof JsonObject object
            ? object.asMap().values()
            : node instanceof JsonArray array ? array.asList() : List.of();
    return children.stream().flatMap(child -> factorIn(child, name).stream()).findFirst();
  }
}
