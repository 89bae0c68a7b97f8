package io.weft.bench;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.job.MemoryBudget;
import io.weft.core.jvm.CompilerOptions;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Ports;
import io.weft.core.net.TokenFile;
import io.weft.core.net.Transport;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.Schedule;
import io.weft.engine.HadoopDisk;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Waiting;
import io.weft.ps.server.ParameterServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;

/** A real parameter server in a JVM like a task's, with no YARN around it. */
final class LoneServer implements AutoCloseable {
  private static final long GENERATION = 1;
  private static final int MEGABYTES = 8192;

  private final Child process;
  private final Transport clients;
  private final Table table;
  private final Assignment.Servers servers;

  /** Of the table, the server gets only its kind, its width and how it is updated. */
  LoneServer(Path folder, Table table, int lanes, int cores) throws IOException {
    JobSecret secret = JobSecret.random();
    Credentials credentials = new Credentials();
    secret.addTo(credentials);
    Path tokens = Files.write(folder.resolve("tokens"), TokenFile.bytesOf(credentials));
    MemoryBudget memory = MemoryBudget.ofTask(MEGABYTES).forTables();
    List<Object> command =
        ImmutableList.builder()
            .add(Build.JAVA)
            .addAll(memory.jvmOptions())
            .addAll(memory.taskOptions(Role.SERVER))
            .addAll(CompilerOptions.bothCompilers())
            .add(
                "-cp",
                System.getProperty("java.class.path"),
                LoneServer.class.getName(),
                table.isSparse(),
                table.width(),
                table.update(),
                lanes,
                cores)
            .build();
    this.table = table;
    process = new Child(folder, Map.of("HADOOP_TOKEN_FILE_LOCATION", tokens.toString()), command);
    String port =
        Waiting.await("the server")
            .failFast(process::requireAlive)
            .until(process::out, out -> out.endsWith("\n"));
    servers =
        new Assignment.Servers(
            GENERATION, List.of(new Address("localhost", Integer.parseInt(port.strip()))));
    clients = new Transport("clients", secret, LoneServer::crash);
  }

  public static void main(String[] args) throws IOException {
    int width = Integer.parseInt(args[1]);
    Table table =
        (Boolean.parseBoolean(args[0]) ? Table.sparse("table", width) : Table.dense("table", width))
            .withUpdate(Table.Update.valueOf(args[2]));
    Transport thread = new Transport("server", JobSecret.ofThisContainer(), LoneServer::crash);
    Settings settings =
        new Settings(Map.of(Options.SERVER_CORES.key(), args[4], Options.MODE.key(), "async"));
    ParameterServer server =
        new ParameterServer(
            List.of(table),
            settings,
            schedule -> new LearningSettings(settings, schedule.rows()),
            (shard, schedule, onProgress) -> {},
            (shard, serve, folder, onProgress) -> {
              throw new UnsupportedOperationException();
            },
            new Background(
                new HadoopDisk(() -> new Configuration(false)),
                Runnable::run,
                Runnable::run,
                new ProgressMonitor(System::nanoTime)),
            (generation, stage, cut) -> {});
    Schedule endless = new Schedule(Integer.parseInt(args[3]), 1, 1L << 40, 1L << 20);
    thread.execute(
        () -> server.onOrders(new Assignment.Serve(GENERATION, 0, 1, endless, null, null)));
    System.out.println(thread.listen(Ports.any("localhost"), server).port());
    new Semaphore(0).acquireUninterruptibly();
  }

  long residentBytes() {
    return JobUsage.residentBytes(process.handle());
  }

  /** All share one thread. */
  SyntheticWorker connect(int lane) {
    return new SyntheticWorker(clients, servers, table, lane);
  }

  @Override
  public void close() {
    clients.close();
    process.close();
  }

  private static void crash(Throwable cause) {
    System.err.println(Throwables.getStackTraceAsString(cause));
    Runtime.getRuntime().halt(1);
  }
}
