package io.weft.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.Test;

/** Holds the interface to its record, which only ever grows. */
public class InterfaceTest {
  private static final Path RECORD = Path.of("interface.txt");

  @Test
  public void nothingIsRemovedAndWhatIsAddedIsRecorded() throws Exception {
    SortedSet<String> now = Surface.ofThisBuild();
    Set<String> recorded = new TreeSet<>(Files.readAllLines(RECORD));

    assertThat(Sets.difference(recorded, now))
        .as("What a release has had must go on working. Put these back")
        .isEmpty();
    if (Boolean.getBoolean("regenerate")) {
      Files.write(RECORD, now);
    } else {
      assertThat(Sets.difference(now, recorded))
          .as(
              "These are new. Record them with -Dregenerate=true, unless one is an abstract method"
                  + " that users' classes would lack")
          .isEmpty();
    }
  }
}
