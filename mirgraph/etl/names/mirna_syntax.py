"""The ways in which people write miRNA names, brought to one spelling. No vocabulary is needed."""

import re
import unicodedata
from functools import lru_cache

VIRUSES = "ebv|kshv|hcmv|hsv|hsv1|hsv2|hiv1|bkv|jcv|sv40|mcv|hbv|hhv6b|mdv1|mdv2|mcmv|mghv|rlcv|rrv|hvt|bhv1|prv"
CONTROL = re.compile(
    r"control|ctrl|spike|^uni-?sp|corner|^blank|^empty|^neg[_ -]?[a-h\d]|^pos[_ -]?[a-h\d]|^nc\d_"
    r"|^(hsa.)?(u6|rnu|snor[ad])|^u\d+[ab]?($|[ _-])|^5(\.8)?s|^(dmr|hur|mr)_\d|^affx|^ercc-\d|^(cel|ath|osa).mir"
    r"|^lig_(pos|neg)|^snrna|^ipc$|^ntc$",
    re.I,
)
ACCESSION = re.compile(r"MI(MAT|PF)?\d{7}")
ARM = re.compile(r"[35]p|\*|MIMAT", re.IGNORECASE)
""""miR-21" is also the old name of one arm, but whoever writes it does not ask about arms."""
_NAME = re.compile(
    r"(?:(?P<species>[a-z][a-z0-9]{2,4}?)-?)??(?:pre-)?(?P<stem>mirlet|mir-let|micro-?rna|mirna|mir|let|lin)-?"
    r"(?P<number>\d+)(?P<letters>[a-z]{0,2})(?:(?:-|(?<=[a-z]))(?P<locus>\d{1,2}))?(?:-(?P<arm>[35]p))?(?P<star>\*)?"
)
_PROBE_MARKS = re.compile(r"^(?:hp|v\d+)_(?=[a-z]{3,4}[-.])|\|[\d.]+$|(?<=\w) ?\((?:\++ )?[A-Z]\)$")
"""Affymetrix's prefixes, and NanoString's correction factor."""
_FOREIGN = re.compile(rf"(?:{VIRUSES})-mir-?[a-z0-9-]+\*?")
_PARTS = re.compile(r"(?P<gene>.+?-(?:mir|let|lin)-\d+[a-z]*)(?:-(?P<locus>\d+))?(?:-[35]p)?\*?")
_SEPARATOR = r"[\s_.\u2010-\u2015\u2212-]"
_MIRGENEDB = re.compile(
    rf"(?P<gene>(?P<species>[a-z]{{3}}){_SEPARATOR}(?P<stem>mir|let|novel){_SEPARATOR})?"
    rf"(?:(?P<family>\d+){_SEPARATOR}?)?"
    rf"(?P<member>(?:(?:[po]\d+[a-z]?\d*|v\d+|as){_SEPARATOR}?)*)"
    r"(?P<product>[35]p|pre|pri|loop)?\*?",
    re.I,
)
_MIRGENEDB_STYLE = re.compile(r"[A-Z][a-z]{2}.(Mir|Let|Novel).\d|(?i:[a-z]{3}-(mir|let)-\d+(-v\d+|-as)*_([35]p|pre))")
MAX_LOCUS = 11


def without_probe_number(text: str) -> str:
    return re.sub(r"^\d+\s*:\s*", "", text.strip())


@lru_cache(maxsize=100_000)
def spellings(text: str) -> tuple[str, ...]:
    """The name in lower case, as `hsa-mir-16-1-3p`; several for a merged probe; none if it names no miRNA."""
    if len(text) > 500:
        return ()
    text = without_probe_number(unicodedata.normalize("NFKC", text)).strip("[]()'\"` ")
    text = _most_exact(_PROBE_MARKS.sub("", re.sub(r"^(hsa\.[\w.]+\w)\.$", r"\1*", text)))  # R makes a dot of a star.
    if accessions := _accessions(text):
        return accessions
    text = re.sub(r"[\s_.\u2010-\u2015\u2212\u00ad-]+", "-", text.lower().replace("\u2217", "*")).strip("-")
    text = re.sub(
        r"-?(?:star|#|\*)(?=$|[-/])", "*", re.sub(r"(?:-[xs])?-st$|-\d{6,7}(?:-mir)?$|-v\d+(?:-\d)?$", "", text)
    )
    names: list[str] = []
    for part in filter(None, re.split(r"-?[+/,;|]+-?|(?<=[\w*])-(?=hsa-)", text)):
        if not (name := _spelling(part) or (names and _spelling(_in_full(part, names[-1])))):
            return ()
        names.append(name)
    # An array lists every species that has the probe's sequence.
    return tuple(dict.fromkeys([name for name in names if is_human(name)] or names))


def _accessions(text: str) -> tuple[str, ...]:
    parts = [re.sub(r"(_[XS])?_ST$|_\d$", "", part) for part in re.split(r"[\s+/,;|]+|\.+(?=MI)", text.upper())]
    return tuple(dict.fromkeys(parts)) if all(map(ACCESSION.fullmatch, parts)) else ()


def _most_exact(text: str) -> str:
    """Pipelines write one miRNA in several ways at once: `hairpin:mature`, or `MI0000342_MIMAT0000318|name`."""
    parts = [part for part in re.split(r"\s*[:|]\s*|(?<=\d{7})[_ ](?=MI|hsa)|[_ ](?=MIMAT)", text) if part]
    if len(parts) < 2 or not all(map(spellings, parts)):
        return text
    for is_exact in (r"miR|let.*[35]p", "MIMAT", r"(?i:mir|let)"):
        if exact := [part for part in parts if re.search(is_exact, part)]:
            return exact[-1] if ":" in text else "/".join(exact)
    return text


def _in_full(short: str, before: str) -> str:
    """A merged name's later part, which leaves out what it shares: `miR-192-5p/215-5p`, `miR-200a/b`, `miR-9-5p/3p`."""
    if re.fullmatch(r"[35]p", short):
        return re.sub(r"(-[35]p)?$", f"-{short}", before, count=1)
    shared = re.match(r"(.+?-(?:mir|let)-)(\d+)", before)
    if shared and re.fullmatch(r"[a-z](-\d)?(-[35]p)?", short):
        return shared[0] + short
    return shared[1] + short if shared and short[0].isdecimal() else ""


def _spelling(text: str) -> str | None:
    text = re.sub(r"^(?:has|human)-", "hsa-", text)
    match = _NAME.fullmatch(text)
    if match is None:
        return text if _FOREIGN.fullmatch(text) else None
    stem = "let" if match["stem"].endswith("let") else "lin" if match["stem"] == "lin" else "mir"
    if (stem == "let" and match["number"] != "7") or (stem == "lin" and not match["species"]):
        return None
    # "insulin 2" and "platelet 7d" end like a miRNA's name.
    is_one_word = match["species"] not in (None, "hsa") and match.end("species") == match.start("stem")
    if is_one_word and stem != "mir":
        return None
    species = "hsa" if match["species"] in (None, "pre") else match["species"]
    parts = [species, stem, match["number"] + match["letters"], match["locus"], match["arm"]]
    return "-".join(part for part in parts if part) + (match["star"] or "")


@lru_cache(maxsize=100_000)
def mirgenedb_names(text: str) -> tuple[str, ...]:
    """The MirGeneDB names in a cell, as `hsa-let-7-p1a_5p`; none if it is spelled as miRBase spells.

    Pipelines merge names with "/", in full or short: `Hsa-Mir-1-P1_3p/P2_3p`. R turns "/" and "*" into dots.
    """
    text = text.strip("[]()'\"` .")
    names, gene, family, has_paralogue = [], "", "", False
    for part in re.split(r"\s*[/;,+|]\s*|(?<=_[35]p)\.+", text[:500]):
        match = _MIRGENEDB.fullmatch(part)
        if not part or match is None or not (gene or (match["gene"] and match["family"])):
            return ()
        gene = f"{match['species']}-{match['stem']}" if match["gene"] else gene
        family = match["family"] or family
        member = [each for each in re.split(_SEPARATOR, match["member"]) if each]
        has_paralogue |= match["member"].lower().startswith(("p", "o"))
        names.append("_".join(filter(None, ["-".join([gene, family, *member]), match["product"]])).lower())
    # Without a paralogue's number, only the capitals or the "_" before the arm tell the two spellings apart.
    is_mirgenedb = has_paralogue or (_MIRGENEDB_STYLE.match(text) and "miR" not in text and not _mirbase_ending(text))
    return tuple(dict.fromkeys(names)) if is_mirgenedb else ()


def _mirbase_ending(text: str) -> bool:
    return bool(re.search(r"-[35][pP]\*?$", text))


def gene_name(spelling: str) -> str:
    """Without arm and locus: the name of the `MiRNA`. "hsa-mir-17-92" is a cluster, and keeps its suffix."""
    match = _PARTS.fullmatch(spelling)
    if match is None or int(match["locus"] or 0) > MAX_LOCUS:
        return re.sub(r"(-[35]p)?\*?$", "", spelling)
    return match["gene"]


def is_human(spelling: str) -> bool:
    return spelling.startswith(("hsa-", "MI"))


def names_a_mature(text: str) -> bool:
    """Whether it is written as miRBase writes mature miRNAs."""
    return bool(re.search(r"miR|[35][pP]\b|\*|MIMAT", text))


def names_a_hairpin(text: str) -> bool:
    """Whether it is an Affymetrix probe of a hairpin, which stands among those of matures."""
    return text.startswith("hp_")


def set_aside(text: str) -> str:
    """Why a probe of this name is no human miRNA; empty if it may be one."""
    if CONTROL.search(without_probe_number(text)):
        return "control probe"
    names = spellings(text)
    if any(map(is_human, mirgenedb_names(text) or names)):
        return ""
    if re.match(rf"({VIRUSES})[_.-]", without_probe_number(text), re.I):
        return "viral probe"
    if any(re.match(r"[a-z]{5}-", name) for name in names):
        return "a novel miRNA, without a miRBase name"
    if names or mirgenedb_names(text):
        return "miRNA of another species"
    return "" if re.search(r"hsa.(mir|let).\d", text, re.I) else "not a miRNA name"
