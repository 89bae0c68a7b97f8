package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.base.Splitter;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Runs the {@code sh} blocks of docs/tutorial.md in one shell, as a reader would. Each line of the
 * {@code text} block that follows one must be in its output, in that order. In such a line {@code
 * ...} stands for any text. Ids and ports may differ, and so may every number in a block that the
 * page marks as varying.
 */
public class TutorialIT {
  private static final Pattern BLOCK =
      Pattern.compile("(<!-- The numbers vary\\. -->\n)?```(sh|text)\n(.*?)```", Pattern.DOTALL);
  private static final String END_OF_STEP = "-- end of step --\n";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private record Step(String commands, String shown, boolean numbersVary) {}

  /** After a failure the tutorial's cluster is still running. */
  @After
  public void endWhatTheShellStarted() {
    Waiting.await("the end of the tutorial's processes")
        .until(
            () -> {
              List<ProcessHandle> left = Processes.marked(folder.getRoot().toString());
              left.forEach(ProcessHandle::destroyForcibly);
              return left.isEmpty();
            });
  }

  @Test
  public void itsCommandsPrintWhatItShows() throws IOException {
    List<Step> steps = stepsOf(Files.readString(Build.HOME.resolve("docs/tutorial.md")));
    assertThat(steps).filteredOn(step -> !step.shown().isEmpty()).hasSizeGreaterThan(5);
    String script =
        steps.stream()
            .map(step -> step.commands() + "printf %s '" + END_OF_STEP + "'\n")
            .collect(Collectors.joining("", "exec 2>&1; cd \"$0\"\n", ""));
    Path scratch = folder.getRoot().toPath();
    String path = Build.JAVA.getParent() + ":" + System.getenv("PATH");

    try (Child shell =
        new Child(
            scratch,
            Map.of("TMPDIR", scratch.toString(), "PATH", path),
            List.of("bash", "-ec", script, Build.HOME))) {
      for (int step = 0; step < steps.size(); step++) {
        assertShown(steps.get(step), awaitOutput(shell, step, steps.get(step)));
      }
      shell.result().expect(0);
    }
  }

  private static List<Step> stepsOf(String page) {
    List<Step> steps = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(page); block.find(); ) {
      if (block.group(2).equals("sh")) {
        steps.add(new Step(block.group(3), "", false));
      } else {
        String commands = steps.remove(steps.size() - 1).commands();
        steps.add(new Step(commands, block.group(3), block.group(1) != null));
      }
    }
    return steps;
  }

  private static String awaitOutput(Child shell, int index, Step step) {
    Waiting.await("the end of " + step.commands())
        .until(() -> !shell.handle().isAlive() || outputs(shell).size() > index + 1);
    List<String> outputs = outputs(shell);
    assertThat(outputs.size())
        .withFailMessage("This failed:%n%s%n%s", step.commands(), shell.out())
        .isGreaterThan(index + 1);
    return outputs.get(index);
  }

  /** The output of each finished step, and last that of the running one. */
  private static List<String> outputs(Child shell) {
    return Splitter.on(END_OF_STEP).splitToList(shell.out());
  }

  private static void assertShown(Step step, String output) {
    Iterator<String> printed = output.lines().map(line -> stablePart(line, step)).iterator();
    for (String shown : step.shown().lines().toList()) {
      if (!shown.strip().equals("...") && !skipPast(printed, patternOf(stablePart(shown, step)))) {
        fail("The tutorial shows%n%s%nbut%n%sprinted%n%s", shown, step.commands(), output);
      }
    }
  }

  private static boolean skipPast(Iterator<String> lines, Pattern wanted) {
    while (lines.hasNext()) {
      if (wanted.matcher(lines.next()).matches()) {
        return true;
      }
    }
    return false;
  }

  private static Pattern patternOf(String shown) {
    return Pattern.compile(
        Splitter.on("...")
            .splitToStream(shown)
            .map(Pattern::quote)
            .collect(Collectors.joining(".*")));
  }

  /** Fractions keep three places, because another kind of processor may round the later ones. */
  private static String stablePart(String line, Step step) {
    String stable =
        line.strip()
            .replaceAll(" +", " ")
            .replaceAll("application_\\d+_\\d+", "APPLICATION")
            .replaceAll("localhost:\\d+", "ADDRESS")
            .replaceAll("(\\.\\d{3})\\d+", "$1");
    return step.numbersVary() ? stable.replaceAll("\\d+([,.]\\d+)*", "N") : stable;
  }
}
