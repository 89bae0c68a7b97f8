package io.weft.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The harm that faults have done, by which invariants tell what a history justifies. */
final class Troubles {
  /** A time in which some containers could not be heard, or could not work. */
  private record Spell(long from, long until, Predicate<Lease> hits) {}

  private final World world;
  private final List<Spell> spells = new ArrayList<>();
  private final Map<String, Integer> harms = new HashMap<>();
  private long calmAt;

  /** Whether the owner has changed the number of workers. */
  boolean scaleAsked;

  boolean stopAsked;

  /** Whether a script has made the job hopeless, and will check the cause itself. */
  boolean mustFail;

  Troubles(World world) {
    this.world = world;
  }

  /** A fault lasts for this long, and disturbs the given containers meanwhile. */
  void begin(long time, Predicate<Lease> hits) {
    spells.add(new Spell(world.now(), world.now() + time, hits));
    begin(time);
  }

  /** A fault lasts for this long, which is no reason to give any task up. */
  void begin(long time) {
    calmAt = Math.max(calmAt, world.now() + time);
  }

  /** A task lost a process or a container through no fault of the master's. */
  void onHarmed(String task) {
    harms.merge(task, 1, Integer::sum);
    begin(0);
  }

  int harmsTo(String task) {
    return harms.getOrDefault(task, 0);
  }

  /** When the last fault so far is over. */
  long calmAt() {
    return calmAt;
  }

  /** For how much of the recent past a container was disturbed. */
  long disturbance(Lease lease, long past) {
    long since = world.now() - past;
    return spells.stream()
        .filter(spell -> spell.hits().test(lease))
        .mapToLong(
            spell ->
                Math.max(0, Math.min(spell.until(), world.now()) - Math.max(spell.from(), since)))
        .sum();
  }
}
