"""The connection to a Neo4j server, with the driver's failures put into words."""

from __future__ import annotations

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from mirgraph.errors import DatabaseError, InputError, MirgraphError
from mirgraph.graph.server.process import Server

if TYPE_CHECKING:
    import neo4j

T = TypeVar("T")
# The driver logs each retry, which would reach the terminal as noise ahead of the real message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Address:
    uri: str
    user: str
    password: str = field(repr=False)
    database: str | None = None


class TooLargeError(DatabaseError):
    """A transaction does not fit in the server's memory."""


class RefusedError(DatabaseError):
    """The server will not take a change, as when it has a cap on the graph's size."""


class Client:
    """Talks to the server at `address` or, without one, to the managed server of `home`, started on first use."""

    def __init__(self, home: Path, address: Address | None = None, *, server: Server | None = None) -> None:
        self.home = home
        self.server = None if address else server or Server(home)
        self._address = address
        self._driver: neo4j.Driver | None = None
        self._connecting = threading.Lock()
        self.tag = {"mirgraph": uuid.uuid4().hex}
        """The metadata of this client's transactions, by which they are found on the server."""
        self._bookmarks: neo4j.api.BookmarkManager | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. The managed server keeps running."""
        if self._driver is not None:
            self._driver.close()
            self._driver = None

    @property
    def address(self) -> Address:
        if self.server is None:
            assert self._address is not None
            return self._address
        self.server.start()
        return Address(f"bolt://127.0.0.1:{self.server.record['bolt']}", "neo4j", self.server.password, "neo4j")

    @property
    def driver(self) -> neo4j.Driver:
        """The official driver, connected."""
        # It takes a tenth of a second to import, and some commands never connect.
        import neo4j

        with self._connecting:
            if self._driver is not None and self.server and not self.is_writing and self.server.has_died():
                self.close()
            if self._driver is None:
                self._address = address = self.address
                driver = neo4j.GraphDatabase.driver(
                    address.uri,
                    auth=(address.user, address.password) if address.password else None,
                    telemetry_disabled=True,
                    notifications_min_severity="OFF",
                    connection_timeout=15,
                    # A cluster may be electing a leader. A managed server that is gone stays gone.
                    max_transaction_retry_time=2 if self.server else 30,
                )
                try:
                    driver.verify_connectivity()
                except Exception:
                    driver.close()
                    raise
                self._driver = driver
                # Bookmarks let a cluster's reader see this client's writes. After a restore they would wait for ever.
                if not self.server and self._bookmarks is None:
                    self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
            return self._driver

    @property
    def is_writing(self) -> bool:
        """Whether a dead server must fail the call, since restarting it would lose a lock."""
        return False

    def start_early(self) -> None:
        if self.server:
            self.server.start_early()

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        from neo4j import READ_ACCESS, WRITE_ACCESS, exceptions

        try:
            driver = self.driver
            assert self._address is not None
            with driver.session(
                database=self._address.database,
                default_access_mode=WRITE_ACCESS if write else READ_ACCESS,
                bookmark_manager=self._bookmarks,
                fetch_size=10_000,
            ) as session:
                try:
                    yield session
                except KeyboardInterrupt:
                    # Closing the session would wait for its statement, however long that takes.
                    self._terminate()
                    self.close()
                    with suppress(exceptions.Neo4jError, exceptions.DriverError):
                        session.close()
                    raise
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            if isinstance(error, exceptions.DriverError):
                self.close()
            raise self._explain(error) from error

    def _terminate(self) -> None:
        """End this client's transactions on the server, which rolls them back."""
        from neo4j import exceptions

        cypher = """SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.mirgraph = $tag.mirgraph
            TERMINATE TRANSACTIONS id YIELD message RETURN message"""
        assert self._address is not None
        with suppress(exceptions.Neo4jError, exceptions.DriverError):
            # On a cluster, readers and the writer are different servers.
            for mode in ("WRITE", "READ"):
                with self.driver.session(database=self._address.database, default_access_mode=mode) as session:
                    session.run(cypher, tag=self.tag).consume()

    def transact(self, work: Callable[[neo4j.ManagedTransaction], T], *, write: bool = False) -> T:
        """Run `work` in one transaction, which the driver retries after a passing failure."""
        from neo4j import exceptions, unit_of_work

        @unit_of_work(metadata=self.tag)
        def guarded(tx: neo4j.ManagedTransaction) -> T:
            try:
                return work(tx)
            except exceptions.TransientError as error:
                # Neo4j classes this as passing, but it would fail again.
                if isinstance(explained := self._explain(error), TooLargeError):
                    raise explained from error
                raise

        with self.session(write=write) as session:
            return session.execute_write(guarded) if write else session.execute_read(guarded)

    def rows(self, cypher: str, /, **parameters: Any) -> list[tuple[Any, ...]]:
        """The rows of a read-only statement."""
        return self.transact(lambda tx: [tuple(record) for record in tx.run(cypher, parameters)])

    def _explain(self, error: Exception) -> MirgraphError:
        from neo4j import exceptions

        uri = self._address.uri if self._address else ""
        code, message = getattr(error, "code", None) or "", getattr(error, "message", None) or str(error)
        restart = f"Run `{self.server.command_hint('db stop')}`, and" if self.server else "Check the server, and"
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            remedy = "Check MIRGRAPH_NEO4J_USER and MIRGRAPH_NEO4J_PASSWORD."
            if self.server:
                remedy = f"Put the right one in {self.server.password_file}, or delete that file. {restart} try again."
            return DatabaseError(f"Neo4j at {uri} refused the password. {remedy}")
        if isinstance(error, exceptions.ConfigurationError):
            return DatabaseError(f"MIRGRAPH_NEO4J_URI cannot be {uri!r}: {message}. Use the form neo4j://HOST:7687.")
        if isinstance(error, exceptions.DriverError):
            remedy = "Run the command again: that restarts it." if self.server else "Check MIRGRAPH_NEO4J_URI."
            return DatabaseError(
                f"Neo4j at {uri} does not answer ({message.splitlines()[0].partition(' (resolved')[0]}). {remedy}"
            )
        if "Memory" in code:
            remedy = f"Raise MIRGRAPH_HEAP. {restart} try again." if self.server else "Give the server more memory."
            return TooLargeError(f"Neo4j ran out of memory: {message} {remedy}")
        if "TransactionHookFailed" in code:
            return RefusedError(f"Neo4j refused the change: {message}")
        if "DatabaseNotFound" in code:
            return DatabaseError(f"{message} Check MIRGRAPH_NEO4J_DATABASE.")
        if "AccessMode" in code:
            return InputError("This query would change the graph. Add --write if you mean that.")
        if ".ClientError.Statement." in code or ".ClientError.Schema." in code or ".ClientError.Procedure." in code:
            return InputError(f"Neo4j refused the query: {message}")
        return DatabaseError(f"Neo4j failed: {message}\nIf the disk is full, free some space. {restart} try again.")
