"""A tiny BERT under Hugging Face's Trainer, written for torchrun."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import torch
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    Trainer,
    TrainingArguments,
    set_seed,
)
from transformers.trainer_utils import get_last_checkpoint

OUT = Path("out")
VOCABULARY = 50


def made_up(seed: int, rows: int) -> list[dict[str, torch.Tensor]]:
    """Texts whose class is that of their first word."""
    words = torch.randint(VOCABULARY, (rows, 8), generator=torch.Generator().manual_seed(seed))
    return [{"input_ids": text, "labels": text[0] % 2} for text in words]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0, help="seconds to sleep in each step")
    args = parser.parse_args()

    def collate(rows: list[dict[str, torch.Tensor]]) -> Any:
        time.sleep(args.pause)
        return torch.utils.data.default_collate(rows)

    set_seed(0)
    config = BertConfig(
        vocab_size=VOCABULARY,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    trainer = Trainer(
        model=BertForSequenceClassification(config),
        args=TrainingArguments(
            output_dir=str(OUT),
            max_steps=args.steps,
            learning_rate=1e-3,
            per_device_train_batch_size=16,
            save_steps=25,
            save_total_limit=2,
            logging_steps=10,
            report_to="tensorboard",
            disable_tqdm=True,
            use_cpu=not torch.cuda.is_available(),
        ),
        train_dataset=made_up(1, 8192),
        eval_dataset=made_up(2, 256),
        data_collator=collate,
    )
    last = get_last_checkpoint(OUT) if OUT.is_dir() else None
    trainer.train(resume_from_checkpoint=last)
    loss = trainer.evaluate()["eval_loss"]
    trainer.save_model()
    if trainer.is_world_process_zero():
        resumed_at = int(last.rpartition("-")[2]) if last else 0
        metrics = {"steps": trainer.state.global_step, "loss": loss, "resumed_at": resumed_at}
        (OUT / "metrics.json").write_text(json.dumps(metrics))


if __name__ == "__main__":
    main()
