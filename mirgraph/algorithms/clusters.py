"""Genomic clusters: hairpins so close together that they are usually transcribed as one.

Votes and paths ask whether two miRNAs are `clustered`. Enrichment needs sets that do not overlap, and takes `runs` of
them along a strand.
"""

import numpy as np
import pandas as pd

# miRBase draws its clusters at this distance.
CLUSTER_BASES = 10_000
KILOBASE = 1000


def distances(mirnas: pd.Index, loci: pd.DataFrame) -> np.ndarray:
    """The bases between the starts of each two miRNAs' nearest hairpins; infinite if on other chromosomes."""
    loci = loci.assign(place=mirnas.get_indexer(loci["mirna"])).query("place >= 0")[["place", "chromosome", "start"]]
    pairs = loci.merge(loci, on="chromosome")
    bases = np.full((len(mirnas), len(mirnas)), np.inf, dtype=np.float32)
    gaps = (pairs["start_x"] - pairs["start_y"]).abs().to_numpy(np.float32)
    np.minimum.at(bases, (pairs["place_x"].to_numpy(int), pairs["place_y"].to_numpy(int)), gaps)
    return bases


def clustered(bases: np.ndarray) -> np.ndarray:
    """Flags for the distances between hairpins' starts that lie within a cluster."""
    return bases < CLUSTER_BASES


def runs(loci: pd.DataFrame) -> pd.DataFrame:
    """The loci in order along each strand, with the number of their `run`: each is `clustered` with the one before."""
    loci = loci.dropna().sort_values(["chromosome", "strand", "start", "mirna"], ignore_index=True)
    gaps = loci["start"].astype(float).groupby([loci["chromosome"], loci["strand"]]).diff()
    return loci.assign(run=np.cumsum(~clustered(gaps.to_numpy())))
