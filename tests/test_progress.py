import io
import logging
import queue
import sys

import pytest

from mirgraph import progress
from mirgraph.cli import status_line
from mirgraph.progress import Stage, counted, stage, watching

PATIENCE = 20


def told(lines, start):
    while not (line := lines.get(timeout=PATIENCE)).startswith(start):
        pass
    return line


def test_the_innermost_stage_is_told_with_its_count():
    lines = queue.Queue()
    with watching("Outer", lines.put, after=0.001, every=0.001):
        for number in counted(range(3), "Folds"):
            assert told(lines, f"Folds: {number} of 3").endswith(" s so far)")
        told(lines, "Outer")


def test_the_time_left_follows_the_rate_so_far():
    half = Stage("Masks", total=30, done=10)
    assert str(half) == "Masks: 10 of 30 [###.......]"
    half.began -= 20
    assert str(half) == "Masks: 10 of 30 [###.......], about 40 s left"


def test_a_program_gets_lines_in_its_log_but_none_for_quick_work(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "mirgraph")
    assert list(counted("ab", "Quick")) == ["a", "b"]
    assert not caplog.messages
    lines = queue.Queue()
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.001)
    monkeypatch.setattr(caplog.handler, "emit", lambda record: lines.put(record.getMessage()))
    with stage("Slow", 2):
        told(lines, "Slow: 0 of 2")


def test_a_failure_ends_its_stages():
    with pytest.raises(ZeroDivisionError), stage("Outer"):
        for number in counted([0], "Inner"):
            print(1 / number)
    assert progress._stages == []


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = queue.Queue()

    def isatty(self):
        return True

    def write(self, text):
        self.written.put(text)
        return super().write(text)

    def screen(self):
        lines = []
        for line in self.getvalue().split("\n"):
            shown = ""
            for part in line.split("\r"):
                shown = part + shown[len(part) :]
            lines.append(shown.rstrip())
        return lines


def test_the_status_line_leaves_no_trace_among_results_and_spares_a_question(monkeypatch):
    terminal = Terminal()
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, terminal)
    for name in ("QUIET_SECONDS", "REDRAW_SECONDS"):
        monkeypatch.setattr(status_line, name, 0.001)
    with status_line.showing_progress(), stage("Training the ensemble"):
        told(terminal.written, "\rTraining")
        print("Replace?", end=" ")
        sys.stdout._line.draw("Training the ensemble")
        print("y")
        told(terminal.written, "y")
        told(terminal.written, "\rTraining")
    assert terminal.screen() == ["Replace? y", ""]
