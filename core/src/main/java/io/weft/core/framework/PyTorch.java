package io.weft.core.framework;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * torchrun's variables, and a process for each GPU. At each start, rank 0 hosts a new store, the
 * key-value server through which PyTorch's ranks find each other. The ranks start together, and
 * PyTorch has each of them dial the store until it is open.
 */
final class PyTorch extends Framework {
  PyTorch() {
    super("pytorch");
  }

  @Override
  public List<Launch> launches(RankPlacement placement) {
    int local = ranksPerWorker(placement.gpus());
    return IntStream.range(0, local).mapToObj(i -> launch(placement, i, local)).toList();
  }

  @Override
  public int ranksPerWorker(int gpus) {
    return Math.max(1, gpus);
  }

  @Override
  public List<String> peerLostErrors() {
    return List.of(
        "ncclRemoteError", "Dist(Network|Store)Error", "connectFullMesh", "Encountered EOF");
  }

  private static Launch launch(RankPlacement placement, int localRank, int localSize) {
    int groups = placement.workers().size();
    int rank = placement.index() * localSize + localRank;
    Map<String, Object> variables = new HashMap<>();
    // The host's name works for every rank, because the store listens on every interface.
    variables.put("MASTER_ADDR", placement.workers().get(0).host());
    variables.put("MASTER_PORT", placement.workers().get(0).ports().get(0));
    for (String prefix : List.of("", "ROLE_")) {
      variables.put(prefix + "RANK", rank);
      variables.put(prefix + "WORLD_SIZE", groups * localSize);
    }
    variables.put("LOCAL_RANK", localRank);
    variables.put("LOCAL_WORLD_SIZE", localSize);
    variables.put("GROUP_RANK", placement.index());
    variables.put("GROUP_WORLD_SIZE", groups);
    variables.put("ROLE_NAME", "default");
    variables.put("TORCHELASTIC_RESTART_COUNT", placement.restarts());
    variables.put("TORCHELASTIC_MAX_RESTARTS", placement.job().maxRestarts());
    variables.put("TORCHELASTIC_RUN_ID", placement.job().application());
    variables.put("TORCH_NCCL_ASYNC_ERROR_HANDLING", 1);
    if (placement.gpus() == 0) {
      // Otherwise Accelerate calls the device cpu:0, to which PyTorch cannot load the Trainer's
      // optimizer when that resumes.
      variables.put("ACCELERATE_TORCH_DEVICE", "cpu");
    }
    return new Launch(
        true,
        rank,
        groups * localSize,
        placement.job().command(),
        Maps.transformValues(variables, String::valueOf));
  }
}
