package io.weft.it.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * A running cluster, as its users reach it. Commands run from the built jar, but in this JVM: a
 * process for each poll of a job's status would take the cores from the job.
 */
public final class Cluster implements AutoCloseable {
  private final Path confFolder;
  private final Configuration conf = new YarnConfiguration();
  private final FileSystem hdfs;
  private final YarnClient yarn = YarnClient.createYarnClient();
  private final URLClassLoader jar;
  private final Method weft;

  public Cluster(Path confFolder) {
    this.confFolder = confFolder;
    try {
      for (String name : List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml")) {
        conf.addResource(confFolder.resolve(name).toUri().toURL());
      }
      hdfs = FileSystem.newInstance(conf);
      jar = new JarFirstLoader();
      weft =
          jar.loadClass("io.weft.client.Weft")
              .getMethod(
                  "run", String[].class, Configuration.class, PrintStream.class, PrintStream.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("weft.jar lacks its entry point", e);
    }
    yarn.init(conf);
    yarn.start();
  }

  /** For HADOOP_CONF_DIR. */
  public Path confFolder() {
    return confFolder;
  }

  public Configuration conf() {
    return conf;
  }

  public FileSystem hdfs() {
    return hdfs;
  }

  public YarnClient yarn() {
    return yarn;
  }

  /** Lets commands use Weft's own file system for HDFS, as they do in a process of their own. */
  public void loadClassesFromTheJar() {
    conf.setClassLoader(jar);
  }

  public Result weft(Object... words) {
    return weft(List.of(words));
  }

  /** Runs a command. The words become text by {@code toString}. */
  public Result weft(List<?> words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    String[] args = words.stream().map(Object::toString).toArray(String[]::new);
    try {
      int code =
          (Integer)
              weft.invoke(
                  null,
                  args,
                  conf,
                  new PrintStream(out, true, UTF_8),
                  new PrintStream(err, true, UTF_8));
      return new Result(code, out.toString(UTF_8), err.toString(UTF_8));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("weft " + words + " threw", e);
    }
  }

  /** Submits a job and leaves it running. */
  public Job start(Submission submission) {
    return new Job(
        this,
        weft(submission.withSwitch("--detach").words()).expect(0).out().strip(),
        submission.output());
  }

  @Override
  public void close() throws IOException {
    try (jar;
        hdfs) {
      yarn.stop();
    }
  }

  /**
   * Prefers the built jar, because a test or benchmark may also have some of its classes, with no
   * library relocated. Only the API is shared, for the trainers on this class path.
   */
  private static final class JarFirstLoader extends ApplicationClassLoader {
    JarFirstLoader() throws IOException {
      super(
          new URL[] {Build.WEFT_JAR.toUri().toURL()},
          Cluster.class.getClassLoader(),
          List.of("io.weft.api."));
    }

    /** The client finds the jar that it sends to the nodes by asking where its own class is. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return name.startsWith("io/weft/") ? findResources(name) : super.getResources(name);
    }
  }
}
