"""Simulated inputs at ten times the size of the real ones, on the real vocabularies."""

import gzip
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.common import reference

TIMES = 10
SERIES_MIRNAS = 2565


def _shuffled(table: pd.DataFrame, moved: list[str], pmid: str) -> pd.DataFrame:
    """Copies in which some columns are dealt to other rows, so that most pairs are new but degrees keep their shape."""
    rng = np.random.default_rng(0)
    copies = [table]
    for _ in range(TIMES - 1):
        dealt = table[moved].iloc[rng.permutation(len(table))].set_axis(table.index)
        copies.append(table.assign(**dealt, **{pmid: table[pmid] + rng.integers(0, 9, len(table))}))
    return pd.concat(copies)


def write_study(folder: Path, samples: int = 1100, genes: int = 60_000, at_once: int = 5000) -> Path:
    """As large as TCGA's breast cancer RNA-seq, with four decimals: 500 MB."""
    rng, names = np.random.default_rng(0), ["gene_id", *(f"sample_{n}" for n in range(samples))]
    with (folder / "genes.tsv").open("wb") as file:
        for first in range(0, genes, at_once):
            levels = np.exp(rng.normal(rng.normal(2, 2.5, at_once), 0.6, (samples, at_once))).round(4)
            table = pa.table([[f"ENSG{n:011d}" for n in range(first, first + at_once)], *levels], names)
            csv.write_csv(table, file, csv.WriteOptions(include_header=not first, delimiter="\t"))
    return folder / "genes.tsv"


def write_targets(folder: Path) -> Path:
    table = pd.read_csv(reference() / "data/mirror/mirtarbase/hsa_MTI.csv.gz")
    genes = ["Target Gene", "Target Gene (Entrez Gene ID)"]
    _shuffled(table, genes, "References (PMID)").to_csv(folder / "hsa_MTI.csv", index=False)
    return folder / "hsa_MTI.csv"


def write_associations(folder: Path) -> Path:
    table = pd.read_excel(reference() / "data/mirror/hmdd/alldata_v3.2.xlsx", engine="calamine")
    _shuffled(table, ["disease"], "pmid").to_csv(folder / "alldata.tsv", sep="\t", index=False)
    return folder / "alldata.tsv"


def write_more_associations(
    path: Path, diseases: list[str], mirnas: list[str], known: pd.DataFrame, rows: int = 57_000
) -> Path:
    """Later papers, which with the `known` pairs span as many names as HMDD v4: 2,900 diseases x 1,750 miRNAs.

    Each new name gets a row. The other rows draw their names by a long-tailed fame, the known names first.
    """
    rng, columns = np.random.default_rng(0), {}
    for column, names, count in (("disease", diseases, 2900), ("mirna", mirnas, 1750)):
        famous = known[column].value_counts().index
        new = rng.permutation(sorted(set(names) - set(famous)))[: count - len(famous)]
        fame = 1 / (10 + np.arange(len(famous) + len(new)))
        drawn = rng.choice([*famous, *new], rows - len(new), p=fame / fame.sum())
        columns[column] = rng.permutation([*new, *drawn])
    pd.DataFrame({**columns, "pmid": rng.integers(30_000_000, 37_000_000, rows)}).to_csv(path, sep="\t", index=False)
    return path


def write_patients(cohort: Path, path: Path, times: int = TIMES) -> Path:
    """Copies of a cohort's patients under new ids, with noise of half a standard deviation on each miRNA."""
    table = pd.concat([pd.read_csv(cohort)] * times, ignore_index=True)
    levels = table.filter(like="hsa-")
    noise = np.random.default_rng(times).normal(0, levels.std() / 2, levels.shape)
    table[levels.columns] = (levels + noise).abs().round(4)
    table[table.columns[0]] = [f"{path.stem}-{number}" for number in table.index]
    table.to_csv(path, index=False)
    return path


def write_full_size_mesh(folder: Path) -> Path:
    """The real descriptors, padded with qualifiers to the 313 MB of NLM's own file."""
    text = gzip.decompress((reference() / "data/mirror/mesh/desc2024.xml.gz").read_bytes()).decode()
    qualifier = (
        "<AllowableQualifier><QualifierReferredTo><QualifierUI>Q000097</QualifierUI><QualifierName><String>blood"
        "</String></QualifierName></QualifierReferredTo><Abbreviation>BL</Abbreviation></AllowableQualifier>\n"
    )
    count = (313 * 10**6 - len(text)) // text.count("</DescriptorRecord>") // len(qualifier) + 1
    padding = f"<AllowableQualifiersList>{qualifier * count}</AllowableQualifiersList></DescriptorRecord>"
    (folder / "desc2024.xml").write_text(text.replace("</DescriptorRecord>", padding), encoding="utf-8")
    return folder / "desc2024.xml"


def data_folder(folder: Path, **replaced) -> Path:
    """The real data folder, with some sources written by the given functions."""
    for source in (reference() / "data/mirror").iterdir():
        if source.name in replaced:
            (folder / source.name).mkdir(parents=True)
            replaced[source.name](folder / source.name)
        else:
            folder.mkdir(exist_ok=True)
            (folder / source.name).symlink_to(source)
    return folder


@cache
def _matures() -> pd.Series:
    """A usual level in log2, for each of 2,565 real names."""
    text = (reference() / "data/mirror/mirbase/hsa.gff3").read_text()
    names = sorted(set(re.findall(r"\tmiRNA\t.*Name=([^;]+)", text)))[:SERIES_MIRNAS]
    return pd.Series(np.random.default_rng(0).normal(6, 2, len(names)), pd.Index(names, name="miRNA"))


def _changes(seed: int) -> np.ndarray:
    """Half of each is common to all studies."""
    return sum(np.random.default_rng(each).normal(0, 0.5, len(_matures())) for each in (1, 2 + seed))


def write_series(folder: Path, samples: int) -> Path:
    """An array series of cases and controls, as large as the serum series in GEO."""
    folder.mkdir(exist_ok=True)
    is_case, names = np.arange(samples) % 2, [f"sample_{n}" for n in range(samples)]
    noise = np.random.default_rng(0).normal(size=(len(_matures()), samples))
    levels = (_matures().to_numpy()[:, None] + np.outer(_changes(0), is_case) + noise).round(3)
    csv.write_csv(pa.table([_matures().index.tolist(), *levels.T], ["miRNA", *names]), folder / "levels.csv")
    sheet = pd.DataFrame({"sample": names, "group": np.where(is_case, "tumour", "normal")})
    sheet.to_csv(folder / "samples.csv", index=False)
    return folder


def write_results(path: Path, seed: int = 1) -> Path:
    """A result table of every miRNA."""
    table = pd.DataFrame({"logCPM": _matures(), "logFC": _changes(seed), "se": 0.25})
    table.to_csv(path, float_format="%.4g")
    return path
