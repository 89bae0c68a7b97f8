package io.weft.am.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.net.HostAndPort;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import io.weft.core.job.ContainerLaunch;
import io.weft.core.settings.Settings;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides who may see the job's page. A request must come from YARN's web proxy, on behalf of a
 * user whom the job's view ACL names. It runs on the web thread, and may block to look up names and
 * groups.
 */
public final class ProxyAccessFilter {
  private static final Logger LOG = LoggerFactory.getLogger(ProxyAccessFilter.class);
  private static final Duration ADDRESSES_KEPT = Duration.ofMinutes(5);
  private static final String USER_COOKIE = "proxy-user";

  /** Hadoop's own name for a visitor who has not said who they are. */
  private static final String NOBODY = "dr.who";

  private final ApplicationId application;
  private final String owner;
  private final List<String> proxies;
  private final String trackingUrl;
  private final Supplier<ApplicationACLsManager> acls;
  private final Supplier<Set<InetAddress>> addresses =
      Suppliers.memoizeWithExpiration(this::resolve, ADDRESSES_KEPT);

  public ProxyAccessFilter(
      Configuration conf, ApplicationId application, String owner, Settings settings) {
    this.application = application;
    this.owner = owner;
    proxies = WebAppUtils.getProxyHostsAndPortsForAmFilter(conf);
    trackingUrl =
        WebAppUtils.getHttpSchemePrefix(conf) + proxies.get(0) + "/proxy/" + application + "/";
    acls =
        Suppliers.memoize(
            () -> {
              ApplicationACLsManager manager = new ApplicationACLsManager(conf);
              manager.addApplication(application, ContainerLaunch.aclsOf(settings));
              return manager;
            });
  }

  String trackingUrl() {
    return trackingUrl;
  }

  boolean isProxy(InetAddress peer) {
    return addresses.get().contains(peer);
  }

  /**
   * Empty if the request may be served. The cookie that names the user can be trusted, because
   * YARN's proxy writes it and forwards no cookie of the visitor's.
   */
  Optional<HttpReply> refusal(InetAddress peer, HttpRequest request) {
    if (!isProxy(peer)) {
      return Optional.of(HttpReply.text(HttpResponseStatus.FOUND, trackingUrl));
    }
    String user =
        ServerCookieDecoder.LAX.decode(request.headers().get(HttpHeaderNames.COOKIE, "")).stream()
            .filter(cookie -> cookie.name().equals(USER_COOKIE))
            .map(cookie -> URLDecoder.decode(cookie.value(), UTF_8))
            .findAny()
            .orElse(NOBODY);
    return acls.get()
            .checkAccess(
                UserGroupInformation.createRemoteUser(user),
                ApplicationAccessType.VIEW_APP,
                owner,
                application)
        ? Optional.empty()
        : Optional.of(
            HttpReply.text(
                HttpResponseStatus.FORBIDDEN,
                "%s may not view this job. Its owner, %s, can name viewers with --view-acl."
                    .formatted(user, owner)));
  }

  private Set<InetAddress> resolve() {
    Set<InetAddress> found = new HashSet<>();
    for (String proxy : proxies) {
      try {
        found.addAll(List.of(InetAddress.getAllByName(HostAndPort.fromString(proxy).getHost())));
      } catch (UnknownHostException e) {
        LOG.warn("YARN's web proxy {} has no address, so it cannot show the job's page.", proxy);
      }
    }
    return found;
  }
}
