package io.weft.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static io.weft.checkpoint.StrictFileSystem.child;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder that only the latest attempt of a job's master can change. YARN may start a new master
 * while the old one is only frozen, and the old one must not commit or delete anything when it
 * wakes.
 *
 * <p>Each attempt has a private staging folder inside this one, with a subfolder called the
 * <em>gate</em>, which only {@link #takeOver} makes. Whatever enters or leaves the folder is
 * renamed through the gate. A new attempt renames the earlier ones' staging away, so the file
 * system itself refuses their next rename, with no check that could be out of date.
 *
 * <p>It is safe for any thread, as long as two do not change the same name at once.
 */
public final class FencedFolder implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(FencedFolder.class);
  private static final String STAGING_PREFIX = "_attempt-";
  private static final String GATE = "_gate";
  private static final Pattern YARN_STAGING =
      Pattern.compile(STAGING_PREFIX + "(appattempt_\\d+_\\d+)_(\\d{1,18})");

  /**
   * Matches an attempt's name: YARN's id of a master's attempt, or the name under which a client
   * takes over the folder of an application that has ended.
   */
  static final String ATTEMPT_NAME = "(appattempt|application)_\\d+_\\d+(_\\d+)?";

  private final StrictFileSystem fs;
  private final Path root;
  private final String attempt;
  private final Path staging;
  private final Path gate;

  private FencedFolder(StrictFileSystem fs, Path root, String attempt) {
    this.fs = fs;
    this.root = fs.qualify(root);
    this.attempt = attempt;
    this.staging = child(this.root, STAGING_PREFIX + attempt);
    this.gate = new Path(staging, GATE);
  }

  /**
   * Shuts every other attempt out of the folder, creating it if needed.
   *
   * @param attempt YARN's id of the application attempt, or an application's id and a number
   * @throws IOException if a later attempt of the same application holds the folder
   */
  public static FencedFolder takeOver(Configuration conf, Path root, String attempt)
      throws IOException {
    checkArgument(attempt.matches(ATTEMPT_NAME), "%s is not the name of an attempt.", attempt);
    FencedFolder folder = new FencedFolder(StrictFileSystem.of(conf, root), root, attempt);
    folder.shutOthersOut();
    return folder;
  }

  /** Returns the folder, fully qualified. */
  public Path root() {
    return root;
  }

  /** Makes and returns a folder in this attempt's staging, for other processes to write in. */
  public Path scratch(String name) throws IOException {
    checkArgument(!name.equals(GATE), "%s is reserved. Choose another name.", GATE);
    Path folder = child(staging, name);
    whileHeld(() -> fs.makeFolders(folder));
    if (!fs.exists(gate)) {
      // Another attempt took over after the check, and making the folder then recreated this
      // attempt's staging. Remove it again.
      fs.delete(staging);
      throw displaced();
    }
    return folder;
  }

  /** Puts a file in the folder, replacing any of that name. A reader sees the old or the new. */
  public void write(String name, byte[] content) throws IOException {
    Path target = child(root, name);
    whileHeld(
        () -> {
          Path inGate = freshInGate();
          fs.write(inGate, content);
          fs.replaceFile(inGate, target);
        });
  }

  /**
   * Removes a file or folder, if it is there. A folder is renamed away first, so no reader sees it
   * half deleted.
   */
  public void remove(String name) throws IOException {
    evict(child(root, name));
  }

  /** Removes this attempt's staging. Does nothing once closed or taken over. */
  @Override
  public void close() throws IOException {
    fs.delete(staging);
  }

  /** Whether this attempt has lost the folder because it was removed, and not to a successor. */
  public boolean wasRemoved() throws IOException {
    return !fs.exists(gate) && otherStagings().isEmpty();
  }

  String attempt() {
    return attempt;
  }

  StrictFileSystem fileSystem() {
    return fs;
  }

  /** Moves a staged or published entry into the folder, under a name that must not be in use. */
  void move(Path from, String name) throws IOException {
    Path target = child(root, name);
    whileHeld(() -> fs.rename(moveToGate(from), target));
  }

  /** Removes a staged or published entry, if it is there. */
  void evict(Path path) throws IOException {
    whileHeld(
        () -> {
          if (fs.exists(path)) {
            fs.delete(moveToGate(path));
          }
        });
  }

  void checkStaged(Path path) {
    Path ancestor = fs.qualify(path).getParent();
    while (ancestor != null && !ancestor.equals(staging)) {
      ancestor = ancestor.getParent();
    }
    checkArgument(ancestor != null, "%s is not in this attempt's staging, %s.", path, staging);
  }

  /**
   * Runs a change, and says so clearly if the folder has been taken over. These checks only improve
   * the message: what stops a replaced master is that its gate is gone.
   */
  void whileHeld(Change change) throws IOException {
    checkHeld();
    try {
      change.run();
    } catch (IOException e) {
      if (!fs.exists(gate)) {
        IOException lost = displaced();
        lost.addSuppressed(e);
        throw lost;
      }
      throw e;
    }
  }

  void checkHeld() throws IOException {
    if (!fs.exists(gate)) {
      throw displaced();
    }
  }

  // Each attempt makes its gate before it lists, so of two that race, one at least sees the other.
  private void shutOthersOut() throws IOException {
    fs.makeFolders(root);
    fs.makeFolders(gate);
    List<Path> others = otherStagings();
    if (others.stream().anyMatch(this::isOfLaterAttempt)) {
      close();
      throw displaced();
    }
    for (Path other : others) {
      try {
        fs.delete(moveToGate(other));
        LOG.info("Fenced an earlier attempt out of {}, by removing {}.", root, other.getName());
      } catch (IOException e) {
        checkHeld();
        // Its owner may have removed it since the listing.
        if (fs.exists(other)) {
          throw e;
        }
      }
    }
    checkHeld();
  }

  private List<Path> otherStagings() throws IOException {
    return fs.list(root).stream()
        .map(FileStatus::getPath)
        .filter(path -> path.getName().matches(STAGING_PREFIX + ATTEMPT_NAME))
        .filter(path -> !path.getName().equals(staging.getName()))
        .toList();
  }

  private boolean isOfLaterAttempt(Path otherStaging) {
    Matcher own = YARN_STAGING.matcher(staging.getName());
    Matcher other = YARN_STAGING.matcher(otherStaging.getName());
    return own.matches()
        && other.matches()
        && other.group(1).equals(own.group(1))
        && Long.parseLong(other.group(2)) > Long.parseLong(own.group(2));
  }

  private Path moveToGate(Path path) throws IOException {
    Path inGate = freshInGate();
    fs.rename(path, inGate);
    return inGate;
  }

  private Path freshInGate() {
    return new Path(gate, UUID.randomUUID().toString());
  }

  private IOException displaced() throws IOException {
    return otherStagings().isEmpty()
        ? new FolderRemovedException(root)
        : new IOException(
            "%s may no longer change %s: another master has taken the folder over."
                .formatted(attempt, root));
  }

  @FunctionalInterface
  interface Change {
    void run() throws IOException;
  }
}
