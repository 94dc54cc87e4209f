"""Cases against controls in a study or cohort."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from mirgraph.algorithms.comparison.differences import TOO_LOW
from mirgraph.algorithms.comparison.materials import CELL_FREE, MATERIALS, checked_material
from mirgraph.algorithms.comparison.red_cells import RED_CELL_MIRNAS
from mirgraph.api.common.arguments import several
from mirgraph.api.common.names import Names
from mirgraph.api.common.reported import related_for, reported_for
from mirgraph.api.etl.checks import Addition
from mirgraph.api.etl.datasets import store
from mirgraph.api.etl.measurements import samples_input, study_datasets
from mirgraph.errors import InputError
from mirgraph.etl.comparing import Compared, Contrast, compare_study
from mirgraph.etl.derived import as_dataset
from mirgraph.etl.layers.comparisons import named_features
from mirgraph.etl.reading.cells import clean, counted, some
from mirgraph.etl.selection import characteristic, levels_text
from mirgraph.graph import measured, questions
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.known import Record
from mirgraph.graph.schema import DISEASE, GENE
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
HIT_FDR = 0.05
Texts = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`. `report` writes its page."""

    name: str
    table: pd.DataFrame
    """A row for each tested feature, smallest p first. A positive `log2_fold_change` means more in the cases."""
    left_out: pd.DataFrame
    """Each other feature, with its reason."""
    samples: pd.DataFrame
    """Each sample's group, whether it was used, and what the checks found."""
    levels: pd.DataFrame
    """The normalised log2 levels that were compared, with a row for each patient and group."""
    cases: int
    controls: int
    method: str
    disease: str | None
    material: str | None
    notes: list[str]
    stored: bool

    @property
    def summary(self) -> str:
        """The result in a sentence."""
        hits = self.table["log2_fold_change"][self.table["fdr"] < HIT_FDR]
        noun = "gene" if "gene" in self.table else "miRNA"
        return (
            f"{len(hits):,} of {counted(len(self.table), noun)} differ between {self.cases:,} cases and "
            f"{self.controls:,} controls at an FDR of {HIT_FDR:.0%}: {(hits > 0).sum():,} up and "
            f"{(hits < 0).sum():,} down in the cases."
        )

    def rounded(self, rows: int) -> pd.DataFrame:
        """The first `rows` of the `table`, to as many digits as are worth showing."""
        table = self.table.head(rows).round({"log2_fold_change": 2, "se": 2, "level": 1})
        table[["p", "fdr"]] = table[["p", "fdr"]].map(lambda value: float(f"{value:.2g}"))
        return table

    def report(self, path: str | Path) -> Path:
        """Write one page with the volcano plot, PCA, heatmap and table. It names samples, so only you can read it."""
        from mirgraph.reports.comparison import write_comparison

        return write_comparison(self, path, HIT_FDR)


def _kind(names: Names, study: str | None, genes: bool) -> str:
    kinds = {each.details["kind"] for each in study_datasets(names.catalog, study)} if study else {"mirna"}
    return "gene" if genes or kinds == {"gene"} else "mirna"


@reads
def characteristics(graph: Graph, study: str | None = None, *, cohort: str | None = None) -> pd.DataFrame:
    """What a study's or cohort's samples can be grouped by: each characteristic, with its commonest levels."""
    names = Names(graph)
    samples = samples_input(names, study, cohort, _kind(names, study, genes=False))[0].samples
    columns = [values for _, values in samples.items() if values.notna().any()] or [characteristic(samples, "sample")]
    rows = [(each.name, each.count(), each.nunique(), levels_text(each, 6)) for each in columns]
    return pd.DataFrame(rows, columns=["characteristic", "samples", "distinct", "levels"])


def _marked(names: Names, table: pd.DataFrame, contrast: Contrast) -> pd.DataFrame:
    """With what papers say of each miRNA."""
    if contrast.material in CELL_FREE:
        table = table.assign(red_cell=table["arm"].fillna(table["mirna"]).str.lower().isin(RED_CELL_MIRNAS))
    if not contrast.disease:
        return table
    record = Record.read(names.graph)
    known = reported_for(names.graph, record, contrast.disease, contrast.material)
    is_known, reported = table["mirna"].isin(known.index), table["mirna"].map(known["reported"])
    related = related_for(record, contrast.disease, table["mirna"]).mask(is_known)
    status = pd.Series("new", table.index, "str").mask(related.notna(), "related").mask(is_known, "known")
    agrees = ((reported == "up") == (table["log2_fold_change"] > 0)).astype("boolean")
    return table.assign(
        status=status.where(table["mirna"].notna()),
        papers=table["mirna"].map(known["papers"]).astype("Int64"),
        reported=reported,
        agrees=agrees.where(reported.isin(["up", "down"])),
        known_for=related,
    )


def _table(names: Names, compared: Compared, contrast: Contrast, kind: str) -> pd.DataFrame:
    ids, found = compared.assay.ids, compared.found.table
    if kind == "gene":
        symbols = ids.map(questions.titles(names.graph, GENE))
        table = pd.DataFrame({"mirna": pd.Series(None, ids.index, "str"), "gene": symbols})
    else:
        # A repeated name has a number added, which `ids` has seen through already.
        written = ids.index.str.replace(r" \(\d+\)$", "", regex=True).tolist()
        table = pd.DataFrame({"mirna": ids, "arm": named_features(written, names.library)["arm"].to_numpy()})
    table = table.join(found, how="right").rename_axis("feature").reset_index()
    table = table.sort_values(["p", "feature"], ignore_index=True)
    return table if kind == "gene" else _marked(names, table, contrast)


def _left_out_notes(left_out: pd.Series) -> list[str]:
    """A miRNA that is detected in one group only may be the best marker of all, so those are named."""
    return [
        f"Not tested: {len(own):,} {reason}" + f" ({some(own.index, 5)})" * (reason != TOO_LOW) + "."
        for reason, own in left_out.groupby(left_out)
    ]


@reads
def _computed(
    graph: Graph, study: str | None, cohort: str | None, contrast: Contrast, genes: bool, dry_run: bool
) -> tuple[Comparison, Addition | None, DataSet]:
    names = Names(graph)
    kind = _kind(names, study, genes)
    keeps = kind == "mirna" and not dry_run
    if keeps and not (contrast.disease and contrast.material):
        raise InputError(
            f"Say what this is evidence of: --disease NAME and --material ({', '.join(MATERIALS[:4])}, ...). "
            "With --dry-run it is computed without them, and not stored."
        )
    disease = names.find("disease", contrast.disease) if contrast.disease else None
    if keeps and disease and not names.resolver.disease(str(disease.id)).id:
        raise InputError(f"{disease.name} is not in MeSH. Name the nearest disease that is, so that it can be pooled.")
    samples, origin = samples_input(names, study, cohort, kind)
    filters = f" ({', '.join(contrast.where)})" * bool(contrast.where)
    usual = f"{samples.name} {' or '.join(contrast.case)} vs {' or '.join(contrast.control)}{filters}"
    contrast = replace(contrast, name=contrast.name or usual, disease=str(disease.id) if disease else "")
    compared = compare_study(samples, contrast, names.resolver)
    found, sides = compared.found, compared.informative
    result = Comparison(
        name=contrast.name,
        table=_table(names, compared, contrast, kind),
        left_out=found.left_out.rename_axis("feature").reset_index(name="reason"),
        samples=compared.samples.assign(case=compared.groups.is_case).rename_axis("sample").reset_index(),
        levels=found.levels.values,
        cases=int(sides.sum()),
        controls=int((~sides).sum()),
        method=compared.method,
        disease=disease.name if disease else None,
        material=contrast.material or None,
        notes=[*compared.notes, *_left_out_notes(found.left_out)],
        stored=keeps,
    )
    return result, Addition(*as_dataset(compared, contrast, origin, names.library)) if keeps else None, origin


def _keep(graph: Graph, addition: Addition, origin: DataSet) -> None:
    with graph.writing():
        catalog = read_catalog(graph)
        if origin.id not in catalog or catalog[origin.id].checksum != origin.checksum:
            raise InputError(f"{origin.id} changed while this ran, so nothing was written. Run it again.")
        held, new = catalog.get(addition.dataset.id), addition.dataset
        if held and (held.details.get("origin"), held.details.get("contrast", {}).get("by", "").casefold()) != (
            origin.id,
            new.details["contrast"]["by"].casefold(),
        ):
            raise InputError(f"Another comparison is called {new.name!r}, so nothing was written. Give this a --name.")
        stale = [note for note in store(graph, [addition]).notes if "stale" in note]
    for note in stale:
        log.info("%s", note)


def compare(
    graph: Graph,
    study: str | None = None,
    *,
    by: str,
    case: Texts,
    control: Texts,
    cohort: str | None = None,
    disease: str | None = None,
    material: str | None = None,
    pair: str | None = None,
    patient: str | None = None,
    adjust: Texts = (),
    where: Texts = (),
    reference: Texts = (),
    ignore: Texts = (),
    genes: bool = False,
    name: str | None = None,
    dry_run: bool = False,
) -> Comparison:
    """Compare the samples whose characteristic `by` is `case` with those where it is `control`; `*` is any text.

    The result is stored as measured evidence on `disease` in `material`, unless `dry_run` or of `genes`. `pair`,
    `patient` and `adjust` name characteristics, `where` has conditions such as "age>=60", `reference` names miRNAs to
    normalise by, and `ignore` names characteristics that only look like batches.
    """
    if not several(case) or not several(control):
        raise InputError(f"Say which values of {by} are the --case and which the --control.")
    contrast = Contrast(
        by=by,
        case=several(case),
        control=several(control),
        name=clean(name or ""),
        disease=disease or "",
        material=checked_material(material) if material else "",
        pair=pair,
        patient=patient,
        adjust=several(adjust),
        where=several(where),
        reference=several(reference),
        ignore=several(ignore),
    )
    result, addition, origin = _computed(graph, study, cohort, contrast, genes, dry_run)
    if addition:
        _keep(graph, addition, origin)
    return result


@reads
def comparisons(graph: Graph) -> pd.DataFrame:
    """The stored comparisons: name, disease, material, cases, controls, study and method."""
    table = measured.comparisons(graph).rename(columns={"comparison": "name", "disease": "disease_id"})
    table["disease"] = table["disease_id"].map(questions.titles(graph, DISEASE, table["disease_id"].tolist()))
    columns = ["name", "disease_id", "disease", "material", "cases", "controls", "study", "method"]
    return table[columns].astype({"cases": "Int64", "controls": "Int64"})
