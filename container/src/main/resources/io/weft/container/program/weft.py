"""What a program that runs under Weft may ask of it. Standard library only; Weft ships it.

Outside a job, `report` does nothing and `checkpoint` writes under ./checkpoints.
"""

from __future__ import annotations

import contextlib
import faulthandler
import io
import itertools
import json
import math
import os
import shutil
import signal
import socket
import struct
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, SupportsFloat, SupportsIndex

__all__ = ["Split", "checkpoint", "report", "restored", "splits"]

_MOST_METRICS = 100
_reports = itertools.count()


def report(step: SupportsIndex, **metrics: SupportsFloat) -> None:
    """Says how far the program is. From the first call on, silence counts as a hang.

    Rank 0's values appear in the job's status; those that are not finite are left out.
    """
    folder = os.environ.get("WEFT_REPORT_DIR")
    if len(metrics) > _MOST_METRICS:
        raise ValueError(f"report() takes at most {_MOST_METRICS} metrics, not {len(metrics)}")
    if folder is None:
        return
    numbers = {name: float(value) for name, value in metrics.items()}
    message = {
        "step": step.__index__(),
        "values": {name: value for name, value in numbers.items() if math.isfinite(value)},
        # So that the same step, reported again, still shows that the program lives.
        "count": next(_reports),
    }
    draft = Path(folder, f"draft-{os.getpid()}-{threading.get_ident()}")
    draft.write_text(json.dumps(message))
    draft.replace(Path(folder, "latest"))


@contextlib.contextmanager
def checkpoint(step: SupportsIndex) -> Iterator[Path]:
    """Gives an empty folder to save in. It counts once the block has ended without an exception."""
    if step.__index__() < 0:
        raise ValueError(f"a checkpoint's step must be 0 or more, not {step}")
    folder = Path(os.environ.get("WEFT_CHECKPOINT_DIR", "checkpoints"), str(step.__index__()))
    # The mark goes first, so that a step that is written again is never taken for whole.
    (folder / "_DONE").unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    yield folder
    (folder / "_DONE").touch()


def restored() -> Path | None:
    """The files of the newest whole checkpoint, or None on a first start."""
    folder = os.environ.get("WEFT_RESTORE_DIR")
    return None if folder is None else Path(folder)


@dataclass(frozen=True)
class Split:
    """This rank's part of one input file: some of its lines or, if `whole`, all its bytes."""

    path: str
    whole: bool
    _number: int

    def open(self) -> io.BufferedReader:
        """A stream of the bytes. Reading raises OSError if the file is damaged or has changed."""
        return _ask(self._number)

    def lines(self) -> Iterator[str]:
        """The lines as UTF-8 text, without their ends."""
        with self.open() as stream:
            for line in stream:
                yield line.decode().rstrip("\r\n")


def splits() -> list[Split]:
    """This rank's even share of the job's --input."""
    with _ask(None) as stream:
        listed = json.load(stream)
    return [Split(each["path"], each["whole"], number) for number, each in enumerate(listed)]


def _ask(split: int | None) -> io.BufferedReader:
    address = os.environ.get("WEFT_INPUT_SOCKET")
    if address is None:
        raise RuntimeError("weft.splits() needs a job that was submitted with --input")
    rank, ranks = int(os.environ["WEFT_RANK"]), int(os.environ["WEFT_WORLD_SIZE"])
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(address)
        link.sendall(json.dumps({"rank": rank, "ranks": ranks, "split": split}).encode() + b"\n")
        return io.BufferedReader(_Chunks(link.makefile("rb")), 1 << 16)


class _Chunks(io.RawIOBase):
    """The agent's answer, which ends with a mark so that a cut one cannot pass for whole."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream
        self._left = 0
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._left == 0 and not self._ended:
            (self._left,) = struct.unpack(">i", self._take(4))
            if self._left < 0:
                raise OSError(self._stream.read().decode())
            self._ended = self._left == 0
        data = self._take(min(self._left, len(buffer)))
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)

    def close(self) -> None:
        self._stream.close()
        super().close()

    def _take(self, count: int) -> bytes:
        data = self._stream.read(count)
        if len(data) < count:
            raise OSError("the link to Weft's agent closed in the middle of the input")
        return data


def _offer_stacks() -> None:
    """Lets `weft threads` ask this process for its stacks."""
    folder = os.environ.get("WEFT_REPORT_DIR")
    if folder is not None:
        faulthandler.register(signal.SIGUSR2, file=2)
        Path(folder, str(os.getpid())).touch()


_offer_stacks()
