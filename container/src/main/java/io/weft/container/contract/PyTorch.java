package io.weft.container.contract;

import com.google.common.collect.Maps;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** torchrun's variables, and a process for each GPU. Rank 0 hosts a new store at each start. */
final class PyTorch implements Contract {
  /** A rank that reaches the store before rank 0 has opened it backs off for up to a second. */
  private static final List<String> AFTER_RANK_ZERO =
      List.of("sh", "-c", "sleep 0.2; exec \"$@\"", "weft");

  @Override
  public List<Launch> launches(RankPlacement placement) {
    int local = Math.max(1, placement.gpus());
    return IntStream.range(0, local).mapToObj(i -> launch(placement, i, local)).toList();
  }

  private static Launch launch(RankPlacement placement, int localRank, int localSize) {
    int groups = placement.cluster().workers().size();
    int rank = placement.index() * localSize + localRank;
    Map<String, Object> variables = new HashMap<>(placement.interfaceVariables());
    // A name serves every rank, because the store listens on every interface.
    variables.put("MASTER_ADDR", placement.first(Role.WORKER).host());
    variables.put("MASTER_PORT", placement.first(Role.WORKER).ports().get(0));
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
    variables.put(
        "TORCHELASTIC_MAX_RESTARTS", placement.job().settings().get(Options.MAX_RESTARTS));
    variables.put("TORCHELASTIC_RUN_ID", placement.job().application());
    variables.put("TORCH_NCCL_ASYNC_ERROR_HANDLING", 1);
    List<String> command =
        rank == 0
            ? placement.job().command()
            : Stream.concat(AFTER_RANK_ZERO.stream(), placement.job().command().stream()).toList();
    return new Launch(
        true, rank, groups * localSize, command, Maps.transformValues(variables, String::valueOf));
  }
}
