package io.weft.client.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientFixture;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;

/** What is refused of a user's own program. */
public class ProgramJobTest {
  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void whatCannotWorkIsRefusedWithItsCause() {
    refused("No command follows", "--");
    refused("needs a command", "--framework", "pytorch");
    refused("--archives FILE#env", "--", "env/bin/python", "train.py");
    refused("has no servers", "--framework", "pytorch", "--servers", "1", "--", "true");
    refused("one number", "--workers", "1:2", "--", "true");
    refused("both a --model and a command", "--model", "fm", "--", "true");
    refused("2 lines for 3 ranks", "--input", client.path("data"), "--workers", "3", "--", "true");
    refused(
        "1 file for 2 ranks", "--input", client.path("data"), "--format", "files", "--", "true");
    refused("not a name inside", "--checkpoint-file", "../snapshot.pt", "--", "true");
    refused("not a name inside", "--checkpoint-folder", ".", "--", "true");
    refused("not a name inside", "--tensorboard", "/var/logs", "--", "true");
    refused("Keep one", "--checkpoint-file", "a", "--checkpoint-folder", "b", "--", "true");
    refused(
        "among the shipped files",
        "--files",
        client.path("data"),
        "--checkpoint-folder",
        "data/",
        "--",
        "true");
  }

  @Test
  public void aFoldersHashGoesByItsNamesAndContentsAlone() throws IOException {
    client.write("project/pkg/a.py", "1");
    String first = hashOfProject();
    client.write("project/pkg/a.py", "1");
    client.write("project/pkg/__pycache__/a.pyc", "compiled");
    assertThat(hashOfProject()).isEqualTo(first);
    client.write("project/pkg/a.py", "2");
    assertThat(hashOfProject()).isNotEqualTo(first);
  }

  private String hashOfProject() throws IOException {
    return client.checked("--files", client.path("project")).shipped().hash();
  }

  private void refused(String message, String... args) {
    assertThat(
            client.run(
                Stream.concat(Stream.of("submit", "--output", client.path("out")), Stream.of(args))
                    .toArray(String[]::new)))
        .isEqualTo(2);
    assertThat(client.err()).contains(message);
  }
}
