package io.weft.container.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import java.util.List;
import org.junit.Test;

/** Telling a first failure from the failures that it causes in the other ranks. */
public class ExitClassifierTest {
  private static final String PEER_ERROR =
      "Traceback (most recent call last):\nRuntimeError: Connection closed by peer [127.0.0.1]:4";

  @Test
  public void aProcessThatWasKilledIsACauseWhateverItSaidBefore() {
    assertThat(ExitClassifier.of(1, "python", "", PEER_ERROR).kind())
        .isEqualTo(ProgramExit.Kind.PEER_LOST);
    assertThat(ExitClassifier.of(137, "python", "", PEER_ERROR).kind())
        .isEqualTo(ProgramExit.Kind.FAILED);
  }

  @Test
  public void theWholeTracebackIsQuotedAndNothingBeforeIt() {
    String traceback =
        "Traceback (most recent call last):\n" + "  File x\n".repeat(40) + "KeyError: 'age'";

    assertThat(
            ExitClassifier.of(1, "python", "", "step 1\n".repeat(9) + traceback + "\n").failure())
        .isEqualTo(new Failure(Failure.Kind.CRASH, "exited with code 1", traceback));
  }

  @Test
  public void whatIsMissingIsNotTriedAgain() {
    for (String said :
        List.of(
            "python: can't open file 'train.py': [Errno 2] No such file",
            "ModuleNotFoundError: No module named 'torch'")) {
      assertThat(ExitClassifier.of(2, "python", "", said).failure().kind())
          .isEqualTo(Failure.Kind.FATAL);
      assertThat(ExitClassifier.of(2, "python", "", said).failure().detail())
          .contains(said, "--files");
    }
  }
}
