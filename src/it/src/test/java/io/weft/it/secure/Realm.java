package io.weft.it.secure;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.MiniCluster;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.junit.rules.ExternalResource;

/**
 * A KDC and two secure clusters, of which the second serves only as another file system. This JVM
 * logs in as the daemons' principal, which may do anything; jobs are alice's.
 */
final class Realm extends ExternalResource {
  static final Duration TOKEN_LIFE = Duration.ofSeconds(60);
  static final Path FOLDER = Build.clusterFolder("secure");
  static final File KEYTAB = FOLDER.resolve("alice.keytab").toFile();

  private static final File DAEMONS_KEYTAB = FOLDER.resolve("daemons.keytab").toFile();
  private static final String DAEMON = System.getProperty("user.name") + "/localhost";

  private static final String HTTPS_POLICY = "yarn.resourcemanager.application-https.policy";

  private MiniKdc kdc;
  private MiniCluster main;
  private MiniCluster other;

  Cluster cluster() {
    return main.cluster();
  }

  Cluster otherCluster() {
    return other.cluster();
  }

  /** For a client of the first cluster. */
  Map<String, String> environment() {
    return Map.of(
        "JAVA_TOOL_OPTIONS", javaOptions(), "HADOOP_CONF_DIR", cluster().confFolder().toString());
  }

  /** Tokens as a scheduler would get them for alice, for both file systems and for YARN. */
  Credentials tokensOfAlice() throws IOException, InterruptedException {
    Credentials tokens = new Credentials();
    String renewer = UserGroupInformation.getLoginUser().getUserName();
    PrivilegedExceptionAction<Credentials> fetch =
        () -> {
          for (Cluster each : List.of(otherCluster(), cluster())) {
            FileSystem.get(each.conf()).addDelegationTokens(renewer, tokens);
          }
          try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(cluster().conf());
            yarn.start();
            Text service = ClientRMProxy.getRMDelegationTokenService(cluster().conf());
            tokens.addToken(
                service,
                ConverterUtils.convertFromYarn(
                    yarn.getRMDelegationToken(new Text(renewer)), service));
          }
          return tokens;
        };
    return UserGroupInformation.loginUserFromKeytabAndReturnUGI("alice", KEYTAB.toString())
        .doAs(fetch);
  }

  @Override
  protected void before() throws Exception {
    FileUtil.fullyDelete(FOLDER.toFile(), true);
    kdc = new MiniKdc(MiniKdc.createConf(), Files.createDirectories(FOLDER).toFile());
    kdc.start();
    kdc.createPrincipal(DAEMONS_KEYTAB, DAEMON, "HTTP/localhost");
    kdc.createPrincipal(KEYTAB, "alice");
    Configuration secure = new Configuration();
    secure.set("hadoop.security.authentication", "kerberos");
    UserGroupInformation.setConfiguration(secure);
    UserGroupInformation.loginUserFromKeytab(DAEMON, DAEMONS_KEYTAB.toString());

    Child first = launch("main", 3);
    Child second = launch("other", 1);
    main = MiniCluster.awaitReady(FOLDER.resolve("main"), first);
    other = MiniCluster.awaitReady(FOLDER.resolve("other"), second);
    cluster()
        .hdfs()
        .setPermission(new org.apache.hadoop.fs.Path("/user"), new FsPermission((short) 0777));
    // HDFS lets this JVM read the secrets of alice's jobs, so it can ask for their status.
    cluster().conf().set("weft.staging-dir", "/user/alice/.weft/staging");
  }

  @Override
  protected void after() {
    try (MiniCluster first = main;
        MiniCluster second = other) {
      kdc.stop();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String javaOptions() {
    return "-Djava.security.krb5.conf=" + kdc.getKrb5conf();
  }

  private Child launch(String name, int nodes) throws IOException {
    String daemon = DAEMON + "@" + kdc.getRealm();
    String web = "HTTP/localhost@" + kdc.getRealm();
    Map<String, Object> site = new TreeMap<>();
    for (String service : List.of("dfs.namenode.", "dfs.datanode.")) {
      site.put(service + "kerberos.principal", daemon);
      site.put(service + "keytab.file", DAEMONS_KEYTAB);
    }
    for (String service : List.of("yarn.resourcemanager.", "yarn.nodemanager.")) {
      site.put(service + "principal", daemon);
      site.put(service + "keytab", DAEMONS_KEYTAB);
      site.put(service + "webapp.spnego-principal", web);
      site.put(service + "webapp.spnego-keytab-file", DAEMONS_KEYTAB);
    }
    site.put("hadoop.security.authentication", "kerberos");
    site.put("dfs.web.authentication.kerberos.principal", web);
    site.put("dfs.web.authentication.kerberos.keytab", DAEMONS_KEYTAB);
    site.put("dfs.block.access.token.enable", true);
    // No SASL for blocks: a mini cluster's localizers read no site file, and would not know of it.
    site.put("ignore.secure.ports.for.testing", true);
    site.put("dfs.namenode.delegation.token.max-lifetime", TOKEN_LIFE.toMillis());
    // A connection that stays open is never asked for its token again.
    site.put("ipc.client.connection.maxidletime", 300);
    // Otherwise YARN's client would itself fetch a token for HDFS, where the logs would go.
    site.put("yarn.nodemanager.remote-app-log-dir", FOLDER.resolve("logs").toUri());
    site.put("yarn.nodemanager.admin-env.JAVA_TOOL_OPTIONS", javaOptions());
    site.put(HTTPS_POLICY, "STRICT");
    site.put("yarn.resourcemanager.proxy-user-privileges.enabled", true);
    site.put("hadoop.proxyuser." + System.getProperty("user.name") + ".hosts", "*");
    site.put("hadoop.proxyuser." + System.getProperty("user.name") + ".users", "alice");
    site.put("yarn.acl.enable", true);
    site.put("yarn.admin.acl", System.getProperty("user.name"));
    List<String> options = new ArrayList<>(List.of("--nodes", Integer.toString(nodes)));
    site.forEach((key, value) -> options.add("-D" + key + "=" + value));
    // The web proxy takes its settings from the class path alone.
    Path classes = Files.createDirectories(FOLDER.resolve("for-the-proxy"));
    Configuration proxy = new Configuration(false);
    proxy.set(HTTPS_POLICY, "STRICT");
    try (OutputStream out = Files.newOutputStream(classes.resolve("yarn-site.xml"))) {
      proxy.writeXml(out);
    }
    return MiniCluster.launch(
        Files.createDirectories(FOLDER.resolve(name)),
        Map.of("JAVA_TOOL_OPTIONS", javaOptions() + " -Xbootclasspath/a:" + classes),
        options);
  }
}
