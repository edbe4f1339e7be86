"""One `callgate check --batch` process."""

import json
import os
import selectors
import subprocess
import time
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

LONGEST_ANSWER = 256 << 20
LONGEST_POLL = 3600
"""Seconds. `poll` takes no endless time-out."""


def packaged_binary() -> str:
    """The wheel's own, so that no other program of that name on the PATH stands in for it."""
    for file in metadata.files("callgate") or ():
        if file.parts[-2:] == ("bin", "callgate"):
            return os.path.abspath(file.locate())
    raise FileNotFoundError("the callgate package has lost its binary; install it again")


class Process:
    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C at the agent does not end it.
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True)
        self._pipes = [pipe for pipe in (self._child.stdin, self._child.stdout, self._child.stderr) if pipe]
        self._input, self._output, self._errors = (pipe.fileno() for pipe in self._pipes)
        self._parent = os.getpid()
        self._calls = 0
        for pipe_number in (self._input, self._errors):
            os.set_blocking(pipe_number, False)

    def is_usable(self) -> bool:
        """False after a fork too, since two processes would read each other's answers."""
        return self._parent == os.getpid() and self._child.poll() is None

    def exchange(self, call: Mapping[str, Any], seconds: float) -> Any:
        self._calls += 1
        line = json.dumps({**call, "id": self._calls}, allow_nan=False, default=os.fsdecode)
        unsent = memoryview(line.encode() + b"\n")
        received, complaints, end = bytearray(), b"", time.monotonic() + seconds
        with selectors.PollSelector() as pipes:
            pipes.register(self._input, selectors.EVENT_WRITE)
            pipes.register(self._output, selectors.EVENT_READ)
            pipes.register(self._errors, selectors.EVENT_READ)
            while not received.endswith(b"\n") and len(received) < LONGEST_ANSWER:
                if time.monotonic() > end:
                    raise TimeoutError(f"it gave no answer within {seconds:g} seconds")
                for key, _ in pipes.select(min(end - time.monotonic(), LONGEST_POLL)):
                    chunk = self._send(unsent) if key.fd == self._input else os.read(key.fd, 1 << 16)
                    if key.fd == self._input:
                        chunk = unsent = unsent[len(chunk) :]
                    elif key.fd == self._errors:
                        complaints = (complaints + chunk)[-2000:]
                    elif chunk:
                        received += chunk
                    else:
                        raise EOFError(self._cause_of_end(complaints))
                    if not chunk:
                        pipes.unregister(key.fd)
        answer = json.loads(received)
        if answer.get("id") != self._calls and answer.get("reason") != "error":
            raise ValueError("it answered another call")
        return answer

    def _send(self, data: memoryview) -> memoryview:
        try:
            return data[: os.write(self._input, data)]
        except BrokenPipeError:
            # Its output tells why it has gone.
            return data

    def _cause_of_end(self, complaints: bytes) -> str:
        try:
            complaints += os.read(self._errors, 2000)
        except BlockingIOError:
            pass
        return complaints.decode(errors="replace").strip() or "it ended without an answer"

    def kill(self) -> None:
        """Unlike `close`, this is safe while another thread waits for an answer."""
        if self._parent == os.getpid():
            self._child.kill()
            self._child.wait()

    def close(self) -> None:
        self.kill()
        for pipe in self._pipes:
            pipe.close()
