"""What a program that runs under Weft may ask of it. Standard library only; Weft ships it.

Outside a job, `report` and `set_total_steps` do nothing, and `checkpoint` writes under ./checkpoints.
"""

from __future__ import annotations

import contextlib
import faulthandler
import io
import json
import os
import shutil
import signal
import socket
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, SupportsFloat, SupportsIndex

__all__ = ["Split", "checkpoint", "report", "restored", "set_total_steps", "splits"]

_MOST_METRICS = 100


def report(step: SupportsIndex, **metrics: SupportsFloat) -> None:
    """Says how far the program is. From the first call on, silence counts as a hang.

    Rank 0's values appear in the job's status, and each stays until it is reported again.
    """
    if len(metrics) > _MOST_METRICS:
        raise ValueError(f"report() takes at most {_MOST_METRICS} metrics, not {len(metrics)}")
    # As text, since JSON has no NaN. Python's own JSON spells that as the agent expects.
    values = {name: json.dumps(float(value)) for name, value in metrics.items()}
    _tell_agent({"step": step.__index__(), "values": values})


def set_total_steps(steps: SupportsIndex) -> None:
    """Says at which step the program ends, so that the job shows its progress and time left."""
    if steps.__index__() < 1:
        raise ValueError(f"the total of steps must be 1 or more, not {steps}")
    _tell_agent({"totalSteps": steps.__index__(), "values": {}})


def _tell_agent(message: dict[str, Any]) -> None:
    folder = os.environ.get("WEFT_REPORT_DIR")
    if folder is not None:
        # One unbuffered append, so that the lines of two threads or processes never mix.
        with Path(folder, f"rank-{os.environ['WEFT_RANK']}").open("ab", buffering=0) as log:
            log.write(json.dumps(message).encode() + b"\n")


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
