"""Where Windows differs in starting and stopping Java."""

import json
import locale
import os
import subprocess
import sys
from collections.abc import Iterable
from typing import Any

import psutil

from mirgraph.errors import DatabaseError

WINDOWS = sys.platform == "win32"
LOWEST_PRIORITY = 19
CREATE_NO_WINDOW = 0x08000000
DETACHED: dict[str, Any] = {"creationflags": CREATE_NO_WINDOW} if WINDOWS else {"start_new_session": True}
"""Keeps the terminal's Ctrl-C from the server. On Windows it gives the server a hidden console of its own."""

# Windows has no SIGTERM: `terminate` kills, and leaves a store that cannot be dumped. Java stops cleanly on Ctrl-C,
# which only a process on the same console can send, so a helper joins the server's.
SEND_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
joined = kernel.AttachConsole(int(sys.argv[1])) and kernel.SetConsoleCtrlHandler(None, True)
sys.exit(0 if joined and kernel.GenerateConsoleCtrlEvent(0, 0) else 1)
"""


def ask_to_stop(process: psutil.Process) -> None:
    """Have the server write all to disk, and end."""
    helper = [sys.executable, "-c", SEND_CTRL_C, str(process.pid)]
    if not WINDOWS or subprocess.run(helper, capture_output=True, **DETACHED).returncode:
        process.terminate()


def give_way() -> None:
    """Have this process, and those that it starts, use only the cores that nothing else wants."""
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if WINDOWS else LOWEST_PRIORITY)


def argument_file(words: Iterable[str]) -> bytes:
    """The content of an @file. Java reads it as it reads paths: on Windows in the system's code page, not as UTF-8."""
    text = "\n".join(json.dumps(word, ensure_ascii=False) for word in words)
    try:
        return text.encode(locale.getencoding()) if WINDOWS else os.fsencode(text)
    except UnicodeEncodeError as error:
        raise DatabaseError(
            f"Java cannot read the letter {text[error.start]!r} in a folder's name on this system. Set MIRGRAPH_HOME "
            "and MIRGRAPH_CACHE_DIR to folders with plain names."
        ) from None
