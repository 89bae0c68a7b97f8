package io.weft.it.hosts;

import io.weft.it.rig.Build;
import io.weft.it.rig.Platform;
import java.nio.file.Path;

/**
 * What every host has in {@code /opt}: Hadoop, Weft, a JDK, the frameworks' environments and a
 * folder that they share with the test.
 */
record Installation(Path folder) {
  static final Path WEFT_JAR = Path.of("/opt/weft/weft.jar");
  static final Path TRAINERS_JAR = Path.of("/opt/weft/weft-it.jar");
  static final Path ENVIRONMENTS = Path.of("/opt/environments");

  /**
   * Hadoop gets the folders of a real installation, so that the default {@code
   * yarn.application.classpath} is used. As there, MapReduce's jars are on a client's class path
   * and not on a container's. HDFS's jar of tests stays, because it alone has the daemons' web
   * pages.
   */
  static Installation make(Commands commands, Path folder) {
    commands.run(
        """
        umask 022
        mkdir -p "$1" && cd "$1"
        mkdir -p java environments shared weft hadoop/{bin,etc/hadoop,share/hadoop/{common/lib,hdfs,yarn,mapreduce}}
        for jar in "$2"/*.jar; do
          case ${jar##*/} in
            hadoop-minicluster-* | hadoop-yarn-server-tests-* | junit-* | hamcrest-*) continue ;;
            hadoop-mapreduce-*) part=mapreduce ;;
            hadoop-yarn-*) part=yarn ;;
            hadoop-hdfs-*) part=hdfs ;;
            hadoop-common-*) part=common ;;
            *) part=common/lib ;;
          esac
          install -m 644 "$jar" "hadoop/share/hadoop/$part"
        done
        install "$3/hosts/hadoop" hadoop/bin/hdfs
        install "$3/hosts/hadoop" hadoop/bin/yarn
        install -m 644 "$3"/src/test/resources/io/weft/it/hosts/* hadoop/etc/hadoop
        install -m 644 "$4" "$5" weft
        """,
        folder,
        Platform.BUILT.hadoop(),
        Build.HOME.resolve("src/it"),
        Build.WEFT_JAR,
        Build.TRAINERS_JAR);
    return new Installation(folder);
  }

  Path confFolder() {
    return folder.resolve("hadoop/etc/hadoop");
  }

  Path sharedFolder() {
    return folder.resolve("shared");
  }

  /** The path by which the hosts know one of these files. */
  Path onHosts(Path file) {
    return Path.of("/opt").resolve(folder.relativize(file));
  }
}
