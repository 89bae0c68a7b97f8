package io.weft.simulation;

/**
 * Once the faults are over the job ends, well before the progress or the start timeout could help.
 */
final class NeverAHang implements Invariant {
  private final World world;

  NeverAHang(World world) {
    this.world = world;
  }

  @Override
  public void onSecond() {
    long calm = world.now() - world.troubles.calmAt();
    if (calm > world.plan.allowance) {
      require(
          world.application().summary() != null,
          "%s ms after the last fault: %s",
          calm,
          world.status());
    }
  }
}
