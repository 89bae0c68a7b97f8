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
  public List<Launch> launches(Place place) {
    int local = Math.max(1, place.gpus());
    return IntStream.range(0, local).mapToObj(i -> launch(place, i, local)).toList();
  }

  private static Launch launch(Place place, int localRank, int localSize) {
    int groups = place.cast().workers().size();
    int rank = place.index() * localSize + localRank;
    Map<String, Object> variables = new HashMap<>(place.interfaceVariables());
    // A name serves every rank, because the store listens on every interface.
    variables.put("MASTER_ADDR", place.first(Role.WORKER).host());
    variables.put("MASTER_PORT", place.first(Role.WORKER).ports().get(0));
    for (String prefix : List.of("", "ROLE_")) {
      variables.put(prefix + "RANK", rank);
      variables.put(prefix + "WORLD_SIZE", groups * localSize);
    }
    variables.put("LOCAL_RANK", localRank);
    variables.put("LOCAL_WORLD_SIZE", localSize);
    variables.put("GROUP_RANK", place.index());
    variables.put("GROUP_WORLD_SIZE", groups);
    variables.put("ROLE_NAME", "default");
    variables.put("TORCHELASTIC_RESTART_COUNT", place.restarts());
    variables.put("TORCHELASTIC_MAX_RESTARTS", place.job().settings().get(Options.MAX_RESTARTS));
    variables.put("TORCHELASTIC_RUN_ID", place.job().application());
    variables.put("TORCH_NCCL_ASYNC_ERROR_HANDLING", 1);
    List<String> command =
        rank == 0
            ? place.job().command()
            : Stream.concat(AFTER_RANK_ZERO.stream(), place.job().command().stream()).toList();
    return new Launch(
        true, rank, groups * localSize, command, Maps.transformValues(variables, String::valueOf));
  }
}
