import inspect

import typer

import mirgraph
from benchmarks.workload import CLOSING, DEMO, LOADING, WORKING
from mirgraph.cli.main import app

JOBS = [*LOADING, *WORKING, *CLOSING, *DEMO]


def commands(group):
    for name, each in group.commands.items():
        yield from (f"{name} {more}" for more in commands(each)) if hasattr(each, "commands") else [name]


def test_the_benchmark_has_every_command():
    lines = [f"{job.line} " for job in JOBS]
    names = list(commands(typer.main.get_command(app)))
    assert "etl load" in names
    assert [name for name in names if not any(line.startswith(f"{name} ") for line in lines)] == []


def test_the_benchmark_has_every_function():
    called = {name for job in JOBS if job.call for name in compile(job.call, job.title, "exec").co_names}
    functions = {name for name in mirgraph.__all__ if inspect.isfunction(getattr(mirgraph, name))}
    assert functions - called == {"connect"}  # Every call begins with it.
