"""The file from which a new store takes its password. Neo4j's own tool would cost a further start of Java."""

import hashlib
import secrets

ROUNDS, SALT_BYTES = 1024, 32


def initial_login(password: str) -> str:
    """The text of `auth.ini`, as `neo4j-admin dbms set-initial-password` has it in Neo4j 5.26."""
    salt = secrets.token_bytes(SALT_BYTES)
    digest = salt + password.encode()
    for _ in range(ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{ROUNDS}:\n"
