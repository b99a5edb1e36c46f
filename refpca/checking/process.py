"""Talks to an adapter, a line each way, and outlives whatever it does."""

import os
import signal
import subprocess
import time
from collections.abc import Container, Sequence
from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import IO, Any

from refpca.checking.answer import KEYS, parse_json
from refpca.errors import InputError

_LONGEST_LINE = 1 << 27
_LINES_WAITING = 16  # so that an adapter that only chatters cannot fill the memory
_COMPLAINT_KEPT = 300  # bytes, from the end of its standard error
_MOMENT = 0.5  # seconds: between looks at whether it has ended, and for its last words
_ANSWERING = {*KEYS, "error"} - {"mean"}


class NoReply(Exception):
    def __init__(self, verdict: str, message: str) -> None:
        self.verdict, self.message = verdict, message


def read_reply(line: bytes, name: str, earlier: Container[str] = ()) -> dict[str, Any] | None:
    """The reply to the request `name`, or None if the line is only chatter."""
    text = line.decode(errors="replace")
    if (start := text.find("{")) < 0:
        return None
    try:
        reply = parse_json(text[start:])
    except ValueError as error:
        if f'"{name}"' in text:
            raise NoReply("fail", f"the reply is not JSON on one line ({error})") from None
        return None
    if set(reply) == {"id"} and reply["id"] == name:
        return dict(reply)
    if not _ANSWERING & set(reply) or str(reply.get("id")) in earlier:
        return None
    if reply.get("id") == name:
        return dict(reply)
    if "id" in reply or "error" not in reply:
        raise NoReply("fail", "the reply does not carry the request's id")
    return None


class Process:
    """Each pipe has its own thread, so that none can fill up and block the others."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InputError(
                f"cannot run {command[0]}: {error.strerror}; check the command"
            ) from None
        self._lines: Queue[bytes] = Queue(_LINES_WAITING)
        self._requests: Queue[bytes] = Queue()
        self._asked: set[str] = set()
        self._stopped, self._complaint = Event(), b""
        self._listener = Thread(target=self._keep_complaint, args=[self._child.stderr], daemon=True)
        self._listener.start()
        Thread(target=self._read, args=[self._child.stdout], daemon=True).start()
        Thread(target=self._write, args=[self._child.stdin], daemon=True).start()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            line = b"\n"
            while line and not self._stopped.is_set():
                line = stream.readline(_LONGEST_LINE)
                while not self._stopped.is_set():
                    with suppress(Full):
                        self._lines.put(line, timeout=0.1)
                        break

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            for request in iter(self._requests.get, b""):
                stream.write(request)
                stream.flush()

    def _keep_complaint(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), 1 << 16):
                self._complaint = (self._complaint + data)[-_COMPLAINT_KEPT:]

    def ask(self, name: str, request: str, seconds: float) -> dict[str, Any]:
        self._requests.put(request.encode() + b"\n")
        deadline = time.monotonic() + seconds
        while (remaining := deadline - time.monotonic()) > 0:
            try:
                line = self._lines.get(timeout=min(remaining, _MOMENT))
            except Empty:
                if self._child.poll() is None:
                    continue
                line = b""  # it has ended, though something that it started holds the pipe
            if not line:
                self.stop(patience=_MOMENT)
                self._listener.join(_MOMENT)
                said = " ".join(self._complaint.decode(errors="replace").split())
                raise NoReply("crashed", f"ended with status {self._child.returncode}: {said}")
            if (reply := self._reply(line, name)) is not None:
                return reply
        raise NoReply(
            "timeout",
            f"no reply in {seconds:g} s; flush one line with an answer or an error per request, "
            "or raise --timeout",
        )

    def _reply(self, line: bytes, name: str) -> dict[str, Any] | None:
        """A late line about an earlier request is chatter, even if that request has failed."""
        self._asked.discard(name)
        try:
            return read_reply(line, name, self._asked)
        finally:
            self._asked.add(name)

    def stop(self, patience: float = 0) -> None:
        if self._stopped.is_set():
            return
        self._stopped.set()
        self._requests.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(patience)
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
        self._child.wait()
