"""Starts a runner and exchanges requests and replies with it; README.md has the protocol."""

import json
import os
import queue
import shlex
import subprocess
import threading
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
# The runner for the Rust API, once `scripts/numpy-runner` or `scripts/test` has built it.
NATIVE = TARGET / "debug/examples/numpy-runner"

SECONDS_PER_CASE = 300
SECONDS_TO_BUILD = 3600
GREETING = {"id": "start", "inputs": {}, "steps": [], "outputs": []}


class Runner:
    """A child process that answers one JSON line with another; restarted when it dies.

    Its standard error goes to `log`, or else to this process's. Each new process must first
    answer `greeting`.
    """

    def __init__(
        self,
        command: list[str],
        env: dict[str, str] | None = None,
        log: IO[Any] | None = None,
        greeting: dict[str, Any] = GREETING,
    ) -> None:
        self.command, self.env, self.log = command, os.environ | (env or {}), log
        self.greeting = greeting
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        if self.process is None:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
                env=self.env,
            )
            if "crash" in self.exchange(self.greeting, SECONDS_TO_BUILD):
                raise SystemExit(f"the runner did not start: {shlex.join(self.command)}")
        return self.exchange(request, SECONDS_PER_CASE)

    def exchange(self, request: dict[str, Any], seconds: int) -> dict[str, Any]:
        assert self.process
        stdin, stdout = self.process.stdin, self.process.stdout
        assert stdin and stdout
        try:
            stdin.write(json.dumps(request).encode() + b"\n")
            stdin.flush()
            # Windows cannot `select` on a pipe.
            lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
            threading.Thread(target=lambda: lines.put(stdout.readline()), daemon=True).start()
            return dict(json.loads(lines.get(timeout=seconds)))
        except queue.Empty:
            why = f"no answer in {seconds} s"
        except (OSError, json.JSONDecodeError):
            why = "the runner died or did not answer in JSON"
        self.process.kill()
        self.process.wait()
        self.process = None
        return {"crash": why}

    def close(self) -> None:
        if self.process:
            self.process.communicate()
            if status := self.process.returncode:
                raise SystemExit(f"the runner ended with status {status}")
