"""An Airflow operator that runs a Weft job on YARN."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from airflow.exceptions import AirflowException
from airflow.sdk import BaseOperator, Context, XComArg

__all__ = ["WeftOperator"]

Scalar = str | int | float | XComArg
Value = bool | Scalar | Sequence[Scalar] | Mapping[str, Scalar] | None

_TRACKING = "Tracking URL: "
_KILL_SECONDS = 30
_EXIT_CODES = {
    1: "The job failed",
    2: "The job was refused",
    3: "The job was stopped or killed",
    4: "Contact with the job was lost, and it may still be running",
}


class WeftOperator(BaseOperator):
    """Submits a job, follows it, and returns its summary, which becomes the task's XCom.

    A retry runs the same command, so it attaches to the job, resumes it or returns its result.

    :param options: by name, without the dashes. True is a switch, False and None are left out,
        a list is joined with commas, and a mapping gives pairs, as `param` and `env` take them.
    :param command: your own program and its arguments.
    :param action: `submit`, `predict` or `evaluate`.
    :param weft: how to start the client.
    :param client_env: variables for the client, such as HADOOP_CONF_DIR.
    """

    template_fields: Sequence[str] = ("options", "command", "weft", "client_env")
    ui_color = "#dbe6fa"

    def __init__(
        self,
        *,
        options: Mapping[str, Value],
        command: Sequence[str] = (),
        action: Literal["submit", "predict", "evaluate"] = "submit",
        weft: Sequence[str] = ("weft",),
        client_env: Mapping[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.options = options
        self.command = command
        self.action = action
        self.weft = weft
        self.client_env = client_env
        self._client: subprocess.Popen[str] | None = None

    def execute(self, context: Context) -> dict[str, Any]:
        with tempfile.TemporaryFile() as out:
            self._client = subprocess.Popen(
                self._words(),
                env={**os.environ, **(self.client_env or {})},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
            try:
                last_lines = self._relay(self._client, context)
                code = self._client.wait()
            finally:
                # However the task ends, a timeout included, the job must not run on unwatched.
                self.on_kill()
            if code != 0:
                what = _EXIT_CODES.get(code, "The client died, and the job may still be running")
                raise AirflowException(f"{what} (exit code {code}).\n{last_lines}")
            out.seek(0)
            summary: dict[str, Any] = json.load(out)
            return summary

    def on_kill(self) -> None:
        """Sends the client SIGTERM, on which it kills its job."""
        client = self._client
        if client is None or client.poll() is not None:
            return
        client.terminate()
        try:
            client.wait(_KILL_SECONDS)
        except subprocess.TimeoutExpired:
            client.kill()
            self.log.warning("The client did not end its job. End it with weft kill.")

    def _words(self) -> list[str]:
        for name in ("weft", "command"):
            if isinstance(getattr(self, name), str):
                raise AirflowException(f"{name} must be a list of words, not one string.")
        if self.options.get("detach"):
            raise AirflowException("The operator follows its job. Leave the option detach out.")
        flags = [word for name, value in self.options.items() for word in _flags(name, value)]
        program = ["--", *self.command] if self.command else []
        return [str(word) for word in (*self.weft, self.action, *flags, *program)]

    def _relay(self, client: subprocess.Popen[str], context: Context) -> str:
        last_lines: deque[str] = deque(maxlen=20)
        announced = False
        for line in map(str.rstrip, client.stderr or ()):
            self.log.info("%s", line)
            last_lines.append(line)
            # Only the first is the client's own: a program's output may say anything.
            if line.startswith(_TRACKING) and not announced:
                announced = True
                context["ti"].xcom_push(key="tracking_url", value=line.removeprefix(_TRACKING))
        return "\n".join(last_lines)


def _flags(name: str, value: Value) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is True:
        yield flag
    elif isinstance(value, Mapping):
        yield from (f"{flag}={key}={item}" for key, item in value.items())
    elif isinstance(value, Sequence) and not isinstance(value, str):
        yield f"{flag}={','.join(map(str, value))}"
    elif value is not None and value is not False:
        yield f"{flag}={value}"
