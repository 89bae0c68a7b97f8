package io.weft.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.rig.Summary;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** A user's own command, with nothing but a shell. */
public class ProgramIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aProgramGetsItsWordsExactlyAndComesBackFromItsCheckpoint() {
    String program =
        """
        cd "$WEFT_OUTPUT_DIR"
        touch "$HOME/.cache" "$TMPDIR/scratch"
        setsid sleep 900 &
        if [ "$WEFT_RANK.$WEFT_RESTART_COUNT" = 0.0 ]; then
          mkdir -p "$WEFT_CHECKPOINT_DIR/7/deep" "$WEFT_CHECKPOINT_DIR/8"
          echo seven > "$WEFT_CHECKPOINT_DIR/7/deep/state"
          touch "$WEFT_CHECKPOINT_DIR/7/_DONE" "$WEFT_CHECKPOINT_DIR/8/half-written"
          echo "the disk is on fire" >&2
          exit 3
        fi
        echo "$WEFT_TASK of $WEFT_WORLD_SIZE, $WEFT_RESTART_COUNT, $OMP_NUM_THREADS" > "rank-$WEFT_RANK"
        printf '%s|' "$@" "$ODD" > words
        [ "$WEFT_RANK" = 1 ] || { cp -r "$WEFT_RESTORE_DIR" restored; printf 'all done'; }
        """;
    // A shell adds the bytes that this JVM could not pass on.
    String submit =
        """
        odd=$(printf 'caf\\303\\251 \\377')
        exec "$0" submit --worker-cores 2 --output "$1" --env "ODD=$odd \\${HOME}" \\
          -- sh -ec "$2" name "" "it's \\$HOME" '*' '{{PWD}} <LOG_DIR>' --help "$odd"
        """;
    Result result;
    try (Child child =
        new Child(
            workspace.getRoot().toPath(),
            Map.of("HADOOP_CONF_DIR", workspace.cluster().confFolder().toString(), "LC_ALL", "C"),
            List.of("sh", "-c", submit, Build.SCRIPT, workspace.path("out"), program))) {
      result = child.result().expect(0);
    }

    Job job =
        workspace.adopt(
            new Job(
                workspace.cluster(),
                result.summary().application(),
                workspace.path("out").toString()));
    assertThat(new String(job.read("model/words"), ISO_8859_1))
        .isEqualTo(
            "|it's $HOME|*|{{PWD}} <LOG_DIR>|--help|caf\303\251 \377|caf\303\251 \377 ${HOME}|");
    assertThat(job.text("model/rank-0")).isEqualTo("worker-0 of 2, 1, 2\n");
    assertThat(job.text("model/rank-1")).as("restarted alone").isEqualTo("worker-1 of 2, 0, 2\n");
    assertThat(job.text("model/restored/deep/state")).isEqualTo("seven\n");
    assertThat(job.has("model/restored/half-written")).isFalse();
    assertThat(result.err()).contains("exited with code 3", "the disk is on fire", "all done");
    assertThat(result.summary().recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("worker-0");
  }

  @Test
  public void oneRanksFailureFailsTheJobWhileTheOthersSleep() {
    Job job =
        workspace.start(
            workspace
                .script(
                    "[ $WEFT_TASK != worker-1 ] || { echo 'no such column' >&2; exit 3; }; sleep"
                        + " 900")
                .with("--framework tensorflow --servers 1 --max-restarts 0"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .contains("worker-1 on localhost", "exited with code 3", "no such column");
    assertThat(job.has("_SUCCESS")).isFalse();
  }
}
