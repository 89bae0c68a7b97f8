"""A classifier under DistributedDataParallel, written for torchrun. It knows nothing of Weft."""

import argparse
import json
import os
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

FEATURES = 16
BATCH = 240
SNAPSHOT = Path("snapshot.pt")


def made_up(seed: int, rows: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    generator = torch.Generator().manual_seed(seed)
    x = torch.randn(rows, FEATURES, generator=generator)
    score = x @ torch.linspace(-1, 1, FEATURES) + x[:, 0] * x[:, 1]
    y = torch.bernoulli(torch.sigmoid(score), generator=generator)
    return x.to(device), y.to(device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0, help="seconds to sleep in each step")
    parser.add_argument("--out", type=Path, default=os.environ.get("WEFT_OUTPUT_DIR", "."))
    parser.add_argument("--beats", type=Path, help="a file that gets a line after each step")
    args = parser.parse_args()

    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if cuda else "cpu")
    if cuda:
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if cuda else "gloo")
    rank, world = dist.get_rank(), dist.get_world_size()
    last_pid = torch.tensor(os.getpid(), device=device)
    dist.broadcast(last_pid, src=world - 1)

    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(FEATURES, 32), nn.Tanh(), nn.Linear(32, 1)).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    start = 0
    if SNAPSHOT.exists():
        saved = torch.load(SNAPSHOT, map_location=device)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        start = saved["step"]
        print(f"resumed at step {start}", flush=True)
    parallel = nn.parallel.DistributedDataParallel(model)

    for step in range(start + 1, args.steps + 1):
        # The step decides the batch, so neither a restart nor the world size changes the result.
        x, y = made_up(step, BATCH, device)
        logits = parallel(x[rank::world]).squeeze(1)
        loss = log_loss(logits, y[rank::world], reduction="sum") * world / BATCH
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if rank == 0 and step % 10 == 0:
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            torch.save(state, SNAPSHOT)
            print(f"step {step} loss {loss.item():.4f}", flush=True)
        if rank == 0 and args.beats:
            with args.beats.open("a") as beats:
                print(time.time_ns() // 1_000_000, step, world, last_pid.item(), file=beats)
        time.sleep(args.pause)

    if rank == 0:
        x, y = made_up(0, 4096, device)
        held_out = log_loss(model(x).squeeze(1), y).item()
        args.out.mkdir(parents=True, exist_ok=True)
        torch.save(model.state_dict(), args.out / "model.pt")
        metrics = {"steps": args.steps, "loss": held_out, "resumed_at": start}
        (args.out / "metrics.json").write_text(json.dumps(metrics))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
