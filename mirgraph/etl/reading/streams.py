"""A file's content as bytes, lines or XML elements, unpacked and within limits."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import chardet
from lxml import etree

from mirgraph.errors import InputError
from mirgraph.etl.reading.session import current

MAX_BYTES = 2 * 2**30
MAX_LINE = 2**24
BLOCK = 2**20
MAX_RATIO, RATIO_FROM = 200, 32 * 2**20
"""Past RATIO_FROM bytes, content may be at most MAX_RATIO times its packed size. Real tables reach about 30."""
HEAD = 2**16
WEB_PAGE = re.compile(
    rb"\s*(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype html|html|head|body)\b", re.I
)
ENDINGS = re.compile(r"(\.(gz|zip|txt|tsv|csv|tab|xlsx|xls|ods|gmt|xml|gpml|kgml|rcc|gff3?))+$", re.I)


def stem(path: Path) -> str:
    """The file's name without the endings that say how it is saved."""
    return ENDINGS.sub("", path.name)


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES >> 30} GB. Split it, or filter it to human.")
    if size > RATIO_FROM and size > MAX_RATIO * path.stat().st_size:
        raise InputError(f"{path} unpacks to over {MAX_RATIO} times its size. If it is genuine, unpack it first.")


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4)
    # `open_bytes` says what is wrong with a damaged archive.
    if start == b"PK\x03\x04":
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
            return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))
    return start == b"\xd0\xcf\x11\xe0"


class _Bounded(io.RawIOBase):
    def __init__(self, source: IO[bytes], path: Path) -> None:
        self.source, self.path, self.size = source, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.source.read(min(len(buffer), 2**20))
        self.size += len(data)
        check_size(self.path, self.size)
        buffer[: len(data)] = data
        return len(data)


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and not re.search(r"(^|/)(\.|__MACOSX|README)", n)]
    # HMDD's archives hold the whole table beside extracts of it.
    names = [name for name in names if re.search(r"alldata[^/]*\.txt$", name)] or names
    if len(names) != 1:
        raise InputError(f"{path} holds {len(names)} files ({', '.join(names[:5])}). Unpack it, and name the files.")
    return names[0]


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The content of a plain, gzip or zip file. An empty file and a web page are refused."""
    try:
        with ExitStack() as stack:
            source: Any = stack.enter_context(path.open("rb"))
            check_size(path, path.stat().st_size)
            if source.peek(4).startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(source))
                source = stack.enter_context(archive.open(_only_member(archive, path)))
            if source.peek(2).startswith(b"\x1f\x8b"):
                source = stack.enter_context(gzip.open(source))
            stream = io.BufferedReader(_Bounded(source, path), HEAD)
            if not stream.peek(HEAD):
                raise InputError(f"{path} is empty. Download or export it again.")
            if WEB_PAGE.match(stream.peek(HEAD)[:2000]):
                raise InputError(f"{path} is a web page (HTML), probably an error page, not data. Download it again.")
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Download it again.") from error
    except RuntimeError as error:
        if "encrypted" not in str(error):
            raise
        raise InputError(f"{path} needs a password. Unpack it first.") from error


def head(path: Path) -> str:
    """The start of the content, good enough to tell formats apart."""
    if is_workbook(path):
        return ""
    with open_bytes(path) as stream:
        return stream.peek(HEAD)[:HEAD].replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def _not_text(path: Path, encoding: str) -> InputError:
    return InputError(
        f"{path} is not a text file in {encoding}, or a workbook. Name its encoding with --encoding, or save it as "
        "TSV, CSV or xlsx."
    )


def _detected(path: Path) -> str:
    with open_bytes(path) as stream:
        # Plain ASCII tells nothing more, and a large table would be held in memory twice.
        blocks = enumerate(iter(partial(stream.read, BLOCK), b""))
        data = b"".join(block for number, block in blocks if not (number and block.isascii()))
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=max(len(data), 1))
    # It names no encoding if a cell holds a control character.
    return str(found["encoding"] or "utf-8")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, each ending in a plain newline, except perhaps the last."""
    return chain.from_iterable(_line_blocks(path))


def _line_blocks(path: Path) -> Iterator[list[str]]:
    """Lines are checked many at a time, which is twice as fast."""
    session = current()
    encoding = session.encoding or _detected(path)
    if not (session.encoding or encoding.lower().startswith(("utf", "ascii"))):
        session.detected[path] = encoding
    with open_bytes(path) as stream:
        # Some published tables have a stray byte that fits no encoding. One that the user names must fit.
        text = io.TextIOWrapper(stream, encoding, "strict" if session.encoding else "replace")
        try:
            block = text.read(HEAD).removeprefix("\ufeff")
            while block:
                lines = io.StringIO(block, "\n").readlines()
                if not block.endswith("\n"):
                    lines[-1] += text.readline(MAX_LINE)
                if len(lines[-1]) >= MAX_LINE - 1:
                    raise InputError(f"{path} has a line longer than the limit of {MAX_LINE:,} characters.")
                if "\0" in block or "\0" in lines[-1]:
                    raise _not_text(path, encoding)
                yield lines
                block = text.read(HEAD)
        except UnicodeError as error:
            raise _not_text(path, encoding) from error


def xml_elements(path: Path, *tags: str) -> Iterator[Any]:
    """Each element with one of these tags, as it is completed. Entities are refused, and nothing is fetched."""
    if "<!ENTITY" in head(path):
        raise InputError(f"{path} declares XML entities, which no supported format uses. Use the publisher's file.")
    with open_bytes(path) as stream:
        try:
            for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False, no_network=True):
                yield element
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path} is cut off or is not valid XML ({error.msg}). Download it again.") from error
