"""The one write path, and reads that never see half of a write.

Writers take turns through a lock on a node, held by an open transaction, which the server releases if the client
dies. A state node counts changes and names the phase of the current one. A change that fits in one transaction
is simply committed ("committing"). A larger one is first copied into the graph as pending batches ("staging"), then
declared ("applying"); each batch is applied in the transaction that deletes it. So the next writer drops what it finds
staged, and finishes what it finds applying. If the server refuses a batch for good, the change can be abandoned.

Readers wait only while a change is committing or applying. Most of a study is the arrays of its new samples, so those
are staged as the nodes that they will be, under another label, and applying them takes no time.
"""

import gc
import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from mirgraph.errors import DatabaseError, InputError
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.client import Address, Client, RefusedError, TooLargeError
from mirgraph.graph.few_rows import create_few, creates_few
from mirgraph.graph.kinds import NodeKind, node_kinds
from mirgraph.graph.migrations import migrate
from mirgraph.graph.queries import names_used
from mirgraph.graph.schema import KEY, PART, SCHEMA_VERSION, STORED, Residue
from mirgraph.graph.steps import STAGED, Step, set_aside, to_list
from mirgraph.progress import counted, stage

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

log = logging.getLogger(__name__)
T = TypeVar("T")
P = ParamSpec("P")
ONE_TRANSACTION = 400_000
"""The largest `Step.cost` that is committed at once. A million edges do not fit in a 2 GB heap."""
ARRAYS_AT_ONCE = 50_000
"""Some 20 MB. Readers would have to wait for the commit of more."""
STAGED_AT_ONCE = 100
STATE = f"(state:MirgraphState {{{KEY}: 'state'}})"
PENDING = "CREATE (:MirgraphPending {number: $number, step: $step})"
TAKE = "MATCH (p:MirgraphPending {number: $number})"
LOCK = f"(lock:MirgraphState {{{KEY}: 'lock'}})"


@dataclass(frozen=True)
class State:
    schema_version: int | None = None
    changes: int = 0
    phase: str | None = None
    residue: int = Residue.NONE
    abandoning: bool = False

    @property
    def settled(self) -> bool:
        """Whether the graph can be read as it is."""
        return self.phase is None and not self.abandoning and self.schema_version in (None, SCHEMA_VERSION)

    @property
    def shown(self) -> tuple[int | None, int, bool]:
        """Differs once a change may have begun to show."""
        return self.schema_version, self.changes, self.abandoning


class HalfDoneError(DatabaseError):
    """The graph holds a part of a change, and the server refuses the rest."""


def _run(tx: "ManagedTransaction", batch: Step) -> None:
    if creates_few(batch):
        create_few(tx, batch)
    else:
        tx.run(*batch.statement()).consume()


def _free_parameters() -> None:
    """The driver's results hold their parameters in cycles, and batch after batch would add up."""
    gc.collect(generation=1)


def _note_overwritten(tx: "ManagedTransaction", batch: Step) -> None:
    """List the arrays that this batch changes, as `PART/NAME`, since abandoning the change cannot put them back."""
    assert isinstance(batch.kind, NodeKind)
    names = batch.kind.arrays if batch.action == "delete" else batch.rows.column_names[1:]
    cypher = f"""
        MATCH (n:{batch.kind.label}) WHERE n.{KEY} IN $keys UNWIND [name IN keys(n) WHERE name IN $names] AS name
        WITH collect(DISTINCT n.{PART} + '/' + name) AS found
        MATCH {STATE} SET state.overwritten = coalesce(state.overwritten, []) + found
    """
    tx.run(cypher, keys=to_list(batch.rows[KEY]), names=list(names)).consume()


class Graph(Client):
    """A mirgraph graph. `mirgraph.connect` makes one, and the functions of the API take it."""

    def __init__(self, home: Path, address: Address | None = None) -> None:
        super().__init__(home, address)
        self._thread = threading.local()

    @property
    def is_writing(self) -> bool:
        return bool(getattr(self._thread, "writer", None))

    def state(self) -> State:
        found = self.rows(
            f"""MATCH {STATE} RETURN state.schema_version, state.changes, state.phase, coalesce(state.residue, 0),
                state.abandoning IS NOT NULL"""
        )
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
        if before.settled or (before.phase == "staging" and replace(before, phase=None).settled and self._has_writer()):
            self._thread.steady = True
            try:
                result = read()
            except Exception:
                if self.state().shown == before.shown:
                    raise
            else:
                if self.state().shown == before.shown:
                    return result
            finally:
                self._thread.steady = False
        with self.writing():
            return read()

    def _has_writer(self) -> bool:
        """Whether a live command holds the lock. If none does, it falls to a reader to drop what is staged."""
        return bool(self.rows("SHOW TRANSACTIONS YIELD metaData WHERE metaData.mirgraph_lock RETURN metaData"))

    def settle(self) -> None:
        """Start the server if need be, finish a change that was cut off, and bring an older graph up to date."""
        if not self.is_writing and not self.state().settled:
            with self.writing():
                pass

    def catalog(self) -> dict[str, DataSet]:
        """The loaded data sets, by id."""
        return self.consistent(partial(read_catalog, self))

    def prepare(self) -> None:
        """Give a new graph its constraints and indexes, and any graph those of a new kind. `writing` does so too."""
        if self.state().schema_version is None:
            self._declare(node_kinds())
            create = f"MERGE {LOCK} MERGE {STATE} ON CREATE SET state.schema_version = $version, state.changes = 0"
            self.transact(lambda tx: tx.run(create, version=SCHEMA_VERSION).consume(), write=True)
            return
        declared = {name for (name,) in self.rows("SHOW CONSTRAINTS YIELD name RETURN name")}
        if new := [kind for kind in node_kinds() if f"mirgraph_{kind.label}" not in declared]:
            self._declare(new)

    @contextmanager
    def writing(self, *, recover: bool = True) -> Iterator[None]:
        """Hold the graph still, so that a change can be worked out and then passed to `apply`."""
        if self.is_writing:
            yield
            return
        self.prepare()
        waiting = threading.Timer(3, log.info, ["Waiting for another mirgraph command to finish writing..."])
        with self.session(write=True) as session:
            holder = session.begin_transaction(metadata=self.tag | {"mirgraph_lock": True})
            waiting.start()
            try:
                holder.run(f"MERGE {LOCK} SET lock.held = true").consume()
            finally:
                waiting.cancel()
            self._thread.writer, self._thread.steady = uuid.uuid4().hex, True
            try:
                # Setting the writer waits for a dead client's last commit, and shuts out a client that lost the lock.
                claim = f"MATCH {STATE} SET state.writer = $writer"
                self.transact(lambda tx: tx.run(claim, writer=self._thread.writer).consume(), write=True)
                if recover:
                    self.recover()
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
        try:
            if self._commit_at_once(steps):
                return
            self._stage(steps)
        except (InputError, RefusedError, TooLargeError):
            self.drop_pending()
            raise
        self._apply_pending()

    def set_state(self, **values: Any) -> None:
        """Set properties of the state node, or remove them with None. Call it inside `writing`."""
        self._fenced("SET state += $values", values=values)

    def mark_residue(self, residue: Residue) -> None:
        """Note that patient data is about to be deleted. Only the managed server's files can be erased."""
        if self.server and residue > self.state().residue:
            with self.writing():
                self.set_state(residue=int(residue))

    def _commit_at_once(self, steps: list[Step]) -> bool:
        arrays = sum(step.cost for step in steps if step.action == "fill")
        if sum(step.cost for step in steps) > ONE_TRANSACTION or arrays > ARRAYS_AT_ONCE:
            return False

        def work(tx: "ManagedTransaction") -> None:
            # Each statement looks up its nodes anew, so here, where size saves no memory, they are larger.
            for batch in counted([batch for step in steps for batch in step.batches(3)], "Writing"):
                _run(tx, batch)
            # Nothing shows before the commit, but a commit does not show all at once.
            self._fenced("SET state.changes = state.changes + 1, state.phase = 'committing'")
            self._fence(tx)

        try:
            self.transact(work, write=True)
        except TooLargeError:
            return False
        self._fenced("REMOVE state.phase")
        return True

    def _stage(self, steps: list[Step]) -> None:
        self.set_state(phase="staging")
        aside, steps = set_aside(steps)
        early, batches = ([batch for step in each for batch in step.batches()] for each in (aside, steps))
        log.info("Writing a large change. If it is cut off, the next command drops it or finishes it.")
        for batch in counted(early, "Writing values"):
            self._write_aside(batch)
        for number, batch in enumerate(counted(batches, "Preparing the change")):
            self._fenced(PENDING, number=number, step=batch.to_bytes())
            _free_parameters()
        blobs = [step.rows[KEY] for step in steps if step.kind is STORED and step.action == "create"]
        declare = "SET state.changes = state.changes + 1, state.phase = 'applying', state.new_blobs = $blobs"
        self._fenced(declare, blobs=[key for keys in blobs for key in to_list(keys)])

    def _write_aside(self, batch: Step) -> None:
        def work(tx: "ManagedTransaction") -> None:
            self._fence(tx)
            _run(tx, batch)

        try:
            self.transact(work, write=True)
        except TooLargeError:
            if len(batch.rows) < 2:
                raise
            for half in batch.halves():
                self._write_aside(half)
        _free_parameters()

    def recover(self) -> None:
        """Finish or drop what an earlier command left, and bring an older graph up to date."""
        state = self.state()
        if state.abandoning:
            raise HalfDoneError("A change was being abandoned, and that was cut off. Run `mirgraph db abandon` again.")
        if state.phase == "applying":
            log.info("Finishing a change that an earlier command left half done...")
            self._apply_pending()
        elif state.phase:
            self.drop_pending()
        if state.schema_version is not None and state.schema_version < SCHEMA_VERSION:
            migrate(self, state.schema_version)

    def pending(self) -> list[float]:
        """The numbers of the batches that are still to be applied, in order."""
        return [number for (number,) in self.rows("MATCH (p:MirgraphPending) RETURN p.number ORDER BY p.number")]

    def pending_step(self, number: float) -> Step:
        return Step.from_bytes(self.rows("MATCH (p:MirgraphPending {number: $n}) RETURN p.step", n=number)[0][0])

    def drop_pending(self) -> None:
        for number in self.pending():
            self._fenced(f"WITH state {TAKE} DELETE p", number=number)
        while self.rows(f"MATCH (n:{STAGED}) RETURN 1 LIMIT 1"):
            self._fenced(f"CALL () {{ MATCH (n:{STAGED}) WITH n LIMIT {STAGED_AT_ONCE} DELETE n }}")
        self._fenced("REMOVE state.phase, state.new_blobs, state.overwritten")

    def _apply_pending(self) -> None:
        try:
            with stage("Writing", len(self.pending())) as progress:
                while numbers := self.pending()[:2]:
                    self._apply_first(*numbers)
                    progress.advance()
        except (InputError, RefusedError, TooLargeError) as error:
            raise HalfDoneError(
                f"{error}\nThe change is half done. Once the server can take it, any command finishes it. "
                "`mirgraph db abandon` gives it up, and puts the earlier graph back."
            ) from error
        self._fenced("REMOVE state.phase, state.new_blobs, state.overwritten")

    def _apply_first(self, number: float, following: float | None = None) -> None:
        """Apply a batch or, if it is too large, put its halves in its place."""
        try:
            self.transact(partial(self._take_pending, number), write=True)
            _free_parameters()
        except TooLargeError:
            if len((batch := self.pending_step(number)).rows) < 2:
                raise
            first, second = (half.to_bytes() for half in batch.halves())
            between = (number + (number + 1 if following is None else following)) / 2
            split = f"{PENDING} WITH state MATCH (p:MirgraphPending {{number: $own}}) SET p.step = $first"
            self._fenced(split, number=between, step=second, own=number, first=first)

    def _take_pending(self, number: float, tx: "ManagedTransaction") -> None:
        self._fence(tx)
        for payload in tx.run(f"{TAKE} WITH p, p.step AS step DELETE p RETURN step", number=number).value():
            step = Step.from_bytes(payload)
            if step.changes_arrays:
                _note_overwritten(tx, step)
            _run(tx, step)

    def _fence(self, tx: "ManagedTransaction", change: str = "", **parameters: Any) -> None:
        # Rewriting a property locks the node before the writer is compared again.
        statement = f"""MATCH {STATE} WHERE state.writer = $writer SET state.schema_version = state.schema_version
            WITH state WHERE state.writer = $writer {change} RETURN 1"""
        if not tx.run(statement, parameters, writer=self._thread.writer).value():
            raise DatabaseError("This command lost its turn to write to another. Run it again.")

    def _fenced(self, change: str, **parameters: Any) -> None:
        self.transact(lambda tx: self._fence(tx, change, **parameters), write=True)

    def _declare(self, kinds: list[NodeKind]) -> None:
        """Make the constraints and indexes of these kinds, unless they are there."""
        labels = [*(kind.label for kind in kinds), "MirgraphState"]
        statements = [
            *(f"CREATE CONSTRAINT mirgraph_{x} IF NOT EXISTS FOR (n:{x}) REQUIRE n.{KEY} IS UNIQUE" for x in labels),
            *(
                f"CREATE INDEX mirgraph_{kind.label}_{name} IF NOT EXISTS FOR (n:{kind.label}) ON (n.{name})"
                for kind in kinds
                for name in kind.indexed
            ),
            *(
                f"CREATE FULLTEXT INDEX mirgraph_{kind.label}_words IF NOT EXISTS FOR (n:{kind.label}) "
                f"ON EACH [n.{', n.'.join(kind.searched)}] "
                "OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}"
                for kind in kinds
                if kind.searched
            ),
        ]
        for last in (False, False, True):
            try:
                self.transact(lambda tx: [tx.run(statement).consume() for statement in statements], write=True)
                break
            except (InputError, DatabaseError):
                # Another first command is creating the same constraints.
                if last:
                    raise
        if self.server:
            # Browser warns of any type or property that the store has never had.
            types, properties = map(sorted, names_used())
            cypher = """CALL () { UNWIND $types AS name CALL db.createRelationshipType(name) }
                CALL () { UNWIND $properties AS name CALL db.createProperty(name) }"""
            self.transact(lambda tx: tx.run(cypher, types=types, properties=properties).consume(), write=True)


def reads(function: Callable[Concatenate[Graph, P], T]) -> Callable[Concatenate[Graph, P], T]:
    """All that `function` asks of its graph is of one state: after a change, it is called again."""

    @wraps(function)
    def reading(graph: Graph, *arguments: Any, **options: Any) -> T:
        listed = [_repeatable(value) for value in arguments]
        named = {name: _repeatable(value) for name, value in options.items()}
        return graph.consistent(lambda: function(graph, *listed, **named))

    return reading


def _repeatable(value: Any) -> Any:
    """An iterator would be empty the second time."""
    return list(value) if isinstance(value, Iterator) else value
