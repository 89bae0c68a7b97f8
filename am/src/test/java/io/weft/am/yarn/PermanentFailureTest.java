package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.junit.Test;

public class PermanentFailureTest {
  @Test
  public void aRefusalByTheFileSystemEndsTheJobWithItsWordsFirst() {
    IOException denied =
        new RemoteException(
            AccessControlException.class.getName(), "Permission denied: user=yarn\n\tat a.B.c");

    assertThat(PermanentFailure.explain(new IOException("wrapped", denied)).orElseThrow().lines())
        .hasSize(2)
        .first()
        .asString()
        .endsWith("Permission denied: user=yarn");
  }

  @Test
  public void anOutageIsLeftToTheNextAttempt() {
    assertThat(PermanentFailure.explain(new ConnectException("refused"))).isEmpty();
  }
}
