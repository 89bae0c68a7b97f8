"""A classifier under Lightning, written for torchrun."""

import argparse
import json
import os
import time
from pathlib import Path

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import TensorBoardLogger
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss
from torch.utils.data import DataLoader, TensorDataset

OUT = Path("out")
FEATURES = 16


def made_up(seed: int, rows: int) -> tuple[torch.Tensor, torch.Tensor]:
    generator = torch.Generator().manual_seed(seed)
    x = torch.randn(rows, FEATURES, generator=generator)
    score = x @ torch.linspace(-1, 1, FEATURES) + x[:, 0] * x[:, 1]
    return x, torch.bernoulli(torch.sigmoid(score), generator=generator)


class Classifier(lightning.LightningModule):
    def __init__(self, pause: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(FEATURES, 32), nn.Tanh(), nn.Linear(32, 1))
        self.pause = pause
        self.resumed_at = 0

    def loss(self, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return log_loss(self.layers(x).squeeze(1), y)

    def on_train_start(self) -> None:
        self.resumed_at = self.global_step

    def training_step(self, batch: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        time.sleep(self.pause)
        loss = self.loss(*batch)
        self.log("loss", loss)
        return loss

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=0.1, momentum=0.9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0, help="seconds to sleep in each step")
    args = parser.parse_args()

    lightning.seed_everything(0)
    devices = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    trainer = lightning.Trainer(
        max_steps=args.steps,
        strategy="ddp",
        devices=devices,
        num_nodes=int(os.environ.get("WORLD_SIZE", "1")) // devices,
        callbacks=[ModelCheckpoint(OUT, save_last=True)],
        logger=TensorBoardLogger("logs"),
        log_every_n_steps=10,
        enable_progress_bar=False,
    )
    model = Classifier(args.pause)
    rows = DataLoader(TensorDataset(*made_up(1, 3200)), batch_size=64)
    # In another working folder Lightning goes on in last-v1.ckpt. "last" finds the newest of those.
    trainer.fit(model, rows, ckpt_path="last")
    if trainer.is_global_zero:
        loss = model.loss(*made_up(0, 4096)).item()
        metrics = {"steps": trainer.global_step, "loss": loss, "resumed_at": model.resumed_at}
        (OUT / "metrics.json").write_text(json.dumps(metrics))


if __name__ == "__main__":
    main()
