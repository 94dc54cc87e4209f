"""The one write path, and reads that never see half of a write.

Writers take turns through a lock on a node, held by an open transaction, which the server releases if the client
dies. A state node counts changes and names the phase of the current one. A change that fits in one transaction
is simply committed. A larger one is first copied into the graph as pending batches ("staging"), then declared
("applying"); each batch is applied in the transaction that deletes it. So the next writer drops what it finds
staged, and finishes what it finds applying.
"""

import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from mirgraph.errors import DatabaseError, InputError
from mirgraph.graph.client import Address, Client, TooLargeError
from mirgraph.graph.schema import INDEXES, KEY, KINDS, SCHEMA_VERSION, NodeKind
from mirgraph.graph.steps import Step

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

log = logging.getLogger(__name__)
T = TypeVar("T")
ONE_TRANSACTION = 400_000
"""The largest `Step.cost` that is committed at once. A million edges do not fit in a 2 GB heap."""
STATE = f"(state:MirgraphState {{{KEY}: 'state'}})"
LOCK = f"(lock:MirgraphState {{{KEY}: 'lock'}})"


@dataclass(frozen=True)
class State:
    schema_version: int | None = None
    changes: int = 0
    phase: str | None = None


def _run(tx: "ManagedTransaction", batch: Step) -> None:
    cypher, parameters = batch.statement()
    tx.run(cypher, parameters).consume()
    # The driver's result holds its parameters in a reference cycle, so batch after batch would stay in memory.
    for value in parameters.values():
        if isinstance(value, list):
            value.clear()


class Graph(Client):
    """A mirgraph graph. `mirgraph.connect` makes one, and the functions of the API take it."""

    def __init__(self, home: Path, address: Address | None = None) -> None:
        super().__init__(home, address)
        self._thread = threading.local()

    def _mid_change(self) -> bool:
        return bool(getattr(self._thread, "writer", None))

    def state(self) -> State:
        found = self.rows(f"MATCH {STATE} RETURN state.schema_version, state.changes, state.phase")
        state = State(*found[0]) if found else State()
        if (state.schema_version or 0) > SCHEMA_VERSION:
            raise DatabaseError(
                f"This graph has schema version {state.schema_version}, from a later mirgraph. Upgrade to open it."
            )
        return state

    def consistent(self, read: Callable[[], T]) -> T:
        """Call `read` so that all its statements see one state of the graph. It may be called twice."""
        if getattr(self._thread, "steady", False):
            return read()
        before = self.state()
        if before.phase is None:
            self._thread.steady = True
            try:
                result = read()
            except Exception:
                if self.state() == before:
                    raise
            else:
                if self.state() == before:
                    return result
            finally:
                self._thread.steady = False
        with self.writing():
            return read()

    def prepare(self) -> None:
        """Give a new graph its constraints and indexes. `writing` does so too."""
        if self.state().schema_version is None:
            self._create_schema()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the graph still, so that a change can be worked out and then passed to `apply`."""
        if getattr(self._thread, "writer", None):
            yield
            return
        self.prepare()
        waiting = threading.Timer(3, log.info, ["Waiting for another mirgraph command to finish writing..."])
        with self.session(write=True) as session, session.begin_transaction() as holder:
            waiting.start()
            try:
                holder.run(f"MERGE {LOCK} SET lock.held = true").consume()
            finally:
                waiting.cancel()
            self._thread.writer, self._thread.steady = uuid.uuid4().hex, True
            try:
                self._recover()
                yield
            finally:
                self._thread.writer, self._thread.steady = None, False
            with suppress(Exception):
                holder.rollback()

    def apply(self, steps: Iterable[Step]) -> None:
        """Make a change, all or nothing. Call it inside `writing`."""
        steps = sorted((step for step in steps if len(step.rows)), key=lambda step: step.order)
        if not steps:
            return
        self._fenced("SET state.changes = state.changes + 1, state.phase = 'staging'")
        try:
            if not self._commit_at_once(steps):
                self._stage([batch for step in steps for batch in step.batches()])
        except InputError:
            self._finish("staging")
            raise

    def _commit_at_once(self, steps: list[Step]) -> bool:
        if sum(step.cost for step in steps) > ONE_TRANSACTION:
            return False

        def work(tx: "ManagedTransaction") -> None:
            self._fence(tx)
            # Each statement looks up its nodes anew, so here, where size saves no memory, they are larger.
            for batch in (batch for step in steps for batch in step.batches(3)):
                _run(tx, batch)

        try:
            self.transact(work, write=True)
        except TooLargeError:
            return False
        self._finish(None)
        return True

    def _stage(self, batches: list[Step]) -> None:
        log.info("Writing a large change in %d batches. If it is cut off, the next command finishes it.", len(batches))
        for number, batch in enumerate(batches):
            self._fenced(
                "CREATE (:MirgraphPending {number: $number, step: $step})", number=number, step=batch.to_bytes()
            )
        self._fenced("SET state.phase = 'applying'")
        self._finish("applying")

    def _recover(self) -> None:
        # Setting the writer waits for a dead client's last commit, and shuts out a client that lost the lock.
        claim = f"MATCH {STATE} SET state.writer = $writer RETURN state.phase"
        phase = self.transact(lambda tx: tx.run(claim, writer=self._thread.writer).value(), write=True)[0]
        if phase == "applying":
            log.info("Finishing a change that an earlier command left half done...")
        if phase:
            self._finish(phase)

    def _finish(self, phase: str | None) -> None:
        if phase:
            for (number,) in self.rows("MATCH (p:MirgraphPending) RETURN p.number ORDER BY p.number"):
                self.transact(partial(self._take_pending, number, phase == "applying"), write=True)
        self._fenced("REMOVE state.phase")

    def _take_pending(self, number: int, apply: bool, tx: "ManagedTransaction") -> None:
        self._fence(tx)
        take = "MATCH (p:MirgraphPending {number: $number}) WITH p, p.step AS step DELETE p RETURN step"
        for payload in tx.run(take, number=number).value():
            if apply:
                _run(tx, Step.from_bytes(payload))

    def _fence(self, tx: "ManagedTransaction", change: str = "", **parameters: Any) -> None:
        # Rewriting a property locks the node before the writer is compared.
        statement = f"""MATCH {STATE} SET state.schema_version = state.schema_version
            WITH state WHERE state.writer = $writer {change} RETURN 1"""
        if not tx.run(statement, parameters, writer=self._thread.writer).value():
            raise DatabaseError("This command lost its turn to write to another. Run it again.")

    def _fenced(self, change: str, **parameters: Any) -> None:
        self.transact(lambda tx: self._fence(tx, change, **parameters), write=True)

    def _create_schema(self) -> None:
        labels = [*(kind.label for kind in KINDS.values() if isinstance(kind, NodeKind)), "MirgraphState"]
        statements = [
            *(f"CREATE CONSTRAINT mirgraph_{x} IF NOT EXISTS FOR (n:{x}) REQUIRE n.{KEY} IS UNIQUE" for x in labels),
            *(f"CREATE INDEX mirgraph_{k.label}_{p} IF NOT EXISTS FOR (n:{k.label}) ON (n.{p})" for k, p in INDEXES),
        ]
        for last in (False, False, True):
            try:
                self.transact(lambda tx: [tx.run(statement).consume() for statement in statements], write=True)
                break
            except (InputError, DatabaseError):
                # Another first command is creating the same constraints.
                if last:
                    raise
        create = f"MERGE {LOCK} MERGE {STATE} ON CREATE SET state.schema_version = $version, state.changes = 0"
        self.transact(lambda tx: tx.run(create, version=SCHEMA_VERSION).consume(), write=True)
