package io.weft.engine.aggregator;

import io.weft.api.Values;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.task.Disk;
import io.weft.engine.validation.ValidationPass;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.TrainingStrategy;
import io.weft.engine.worker.WorkerContext;
import java.io.IOException;
import java.util.function.Consumer;

/** A way of training whose finished model is the state in a hub's checkpoint. */
public abstract class AggregatingStrategy implements TrainingStrategy {
  protected final WorkerContext shop;
  private final Disk disk;
  private String loaded = "";
  private Values weights;

  protected AggregatingStrategy(WorkerContext shop, Disk disk) {
    this.shop = shop;
    this.disk = disk;
    this.weights = shop.newParameters();
  }

  /** Readies the learner to predict from a last state, and returns the weights to give it. */
  protected abstract Values restore(byte[] state);

  @Override
  public final Activity validate(Assignment.Validate duty, long term, Consumer<PassResult> onDone)
      throws IOException {
    shop.monitor().markBusy();
    if (!loaded.equals(duty.checkpoint())) {
      weights = restore(stateIn(duty.checkpoint()));
      loaded = duty.checkpoint();
    }
    ValidationPass examination = new ValidationPass(shop, duty.lanes());
    while (examination.next() != null) {
      examination.score(weights);
    }
    onDone.accept(examination.result());
    return Activity.NONE;
  }

  protected final byte[] stateIn(String checkpoint) throws IOException {
    return AggregatorState.read(disk, checkpoint, 0).bytes();
  }
}
