"""A small simulated cohort, and what `answers.R` (survival 3.5-3) and `answers.py` said of it."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
PATIENTS = pd.read_csv(FOLDER / "patients.tsv", sep="\t").astype({"event": bool, "case": bool})
"""`exact` has no ties. `time` is the same in steps of 3 from 0, so that most events are tied."""
TIME, EVENT = PATIENTS["time"].to_numpy(float), PATIENTS["event"].to_numpy()
ANSWERS = {
    name: np.array(values.split(), dtype=float)
    for file in ("r.tsv", "python.tsv")
    for name, values in (line.split("\t") for line in (FOLDER / file).read_text().splitlines())
}
