"""Progress as one line at the foot of the terminal, which gives way to whatever else is written."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from mirgraph.cli.output import printable
from mirgraph.progress import watching

TITLE = "Working"
QUIET_SECONDS, REDRAW_SECONDS = 2.0, 0.25


class StatusLine:
    def __init__(self, terminal: TextIO) -> None:
        self.terminal, self.lock = terminal, threading.RLock()
        self.width = 0
        self.is_free = True
        """False while another's line is unfinished, as a question or a download's bar is."""

    def draw(self, text: str) -> None:
        with self.lock:
            if self.is_free:
                text = printable(text)[: shutil.get_terminal_size().columns - 1]
                self.terminal.write(f"\r{text.ljust(self.width)}\r")
                self.terminal.flush()
                self.width = len(text)

    def clear(self) -> None:
        if self.width:
            self.draw("")


class _Sharing:
    """A stream that writes to the same terminal."""

    def __init__(self, stream: TextIO, line: StatusLine) -> None:
        self._stream, self._line = stream, line

    def write(self, text: str) -> int:
        with self._line.lock:
            self._line.clear()
            written = self._stream.write(text)
            if text:
                self._line.is_free = text.endswith(("\n", "\r"))
            return written

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, as a status line. Otherwise as notes, which are few enough for a log."""
    with ExitStack() as stack:
        if sys.stderr.isatty():
            line = StatusLine(sys.stderr)
            for stream, redirect in ((sys.stderr, redirect_stderr), (sys.stdout, redirect_stdout)):
                if stream.isatty():
                    stack.enter_context(redirect(_Sharing(stream, line)))
            stack.callback(line.clear)
            stack.enter_context(watching(TITLE, line.draw, after=QUIET_SECONDS, every=REDRAW_SECONDS))
        else:
            stack.enter_context(watching(TITLE))
        yield
