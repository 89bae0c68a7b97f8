package io.weft.container.program;

import com.google.common.io.Resources;
import io.weft.container.checkpoint.RunFolder;
import io.weft.core.job.JobFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** What a container gives its program, in a folder that only the job's user can enter. */
record ProgramHome(Path root) {
  static ProgramHome create() throws IOException {
    ProgramHome home = new ProgramHome(Path.of(JobFiles.localized("program")).toAbsolutePath());
    Files.createDirectory(
        home.root,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    for (Path folder : List.of(home.user(), home.temporary(), home.python())) {
      Files.createDirectory(folder);
    }
    Files.write(
        home.python().resolve("weft.py"),
        Resources.toByteArray(Resources.getResource(ProgramHome.class, "weft.py")));
    return home;
  }

  Path user() {
    return root.resolve("home");
  }

  Path temporary() {
    return root.resolve("tmp");
  }

  Path python() {
    return root.resolve("python");
  }

  /**
   * A socket's path may have about 100 bytes, fewer than YARN's folders take, so it goes by /proc.
   */
  Path shortened(Path inside) {
    return Path.of("/proc/" + ProcessHandle.current().pid() + "/cwd")
        .resolve(Path.of("").toAbsolutePath().relativize(inside));
  }

  Path socket() {
    return shortened(root.resolve("input"));
  }

  /** New for each run, so that nothing that an earlier one still does can reach it. */
  RunFolder run(long id) {
    return new RunFolder(root.resolve("run-" + Long.toHexString(id)));
  }
}
