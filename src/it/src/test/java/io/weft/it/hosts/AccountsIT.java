package io.weft.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclStatus;
import org.junit.Rule;
import org.junit.Test;

/** The main job where the submitter, the NodeManagers and HDFS's superuser are three accounts. */
public class AccountsIT {
  /** The reader gets in by this alone. */
  private static final String TEAM_ACL =
      "user::rwx,user:reader:r-x,group::r-x,other::---,"
          + "default:user::rwx,default:user:reader:r-x,default:group::r-x,default:other::---";

  @Rule public final HostsWorkspace rig = new HostsWorkspace();

  @Test
  public void anOrdinaryUsersResultsAreLikeAnyOtherFilesAndItsStagingIsPrivate()
      throws IOException {
    Workspace workspace = rig.workspace();
    FileSystem hdfs = workspace.cluster().hdfs();
    hdfs.mkdirs(workspace.path("team"));
    hdfs.setAcl(workspace.path("team"), AclEntry.parseAclSpec(TEAM_ACL, true));
    Path otherFile = workspace.write("team/other-job/part-0", "");
    Path output = workspace.path("team/models/clicks/out");
    rig.control().holdBack();

    Child submit =
        rig.yarnJar(
            rig.controlled().with("--output", output).with("--jars", Installation.TRAINERS_JAR));

    Job job =
        workspace.adopt(new Job(workspace.cluster(), submit.application(), output.toString()));
    HostsWorkspace.assertSpread(job.awaitCheckpoint(), 3);
    Path staging = hdfs.makeQualified(new Path(".weft/staging", job.id()));
    Path secret = new Path(staging, "secret");
    assertThat(hdfs.getFileStatus(staging).getPermission()).hasToString("rwx------");
    assertThat(hdfs.getFileStatus(secret).getPermission()).hasToString("rw-------");
    assertThat(rig.sha256AsReader(secret).expect(1).err()).contains("Permission denied");

    Summary summary = rig.letFinish(job);

    assertThat(submit.result().expect(0).summary()).isEqualTo(summary);
    assertThat(hdfs.exists(staging)).isFalse();
    assertThat(rig.sha256AsReader(new Path(output, "model/weights.safetensors")).expect(0).out())
        .startsWith(summary.modelSha256());
    for (String folder : List.of("../..", "..", ".", "model")) {
      assertSameAccess(hdfs, new Path(output, folder), otherFile.getParent());
    }
    for (String file :
        List.of(
            "_SUCCESS",
            "summary.json",
            "events.jsonl",
            "report.html",
            "model/model.json",
            "model/weights.safetensors")) {
      assertSameAccess(hdfs, new Path(output, file), otherFile);
    }
  }

  private static void assertSameAccess(FileSystem hdfs, Path result, Path other)
      throws IOException {
    AclStatus access = hdfs.getAclStatus(result);
    assertThat(access.getOwner()).as("the owner of " + result).isEqualTo(Account.SUBMITTER.login());
    assertThat(access).as("the ACL of " + result).isEqualTo(hdfs.getAclStatus(other));
    assertThat(access.getPermission())
        .as("the mode of " + result)
        .isEqualTo(hdfs.getFileStatus(other).getPermission());
  }
}
