"""One meaning for each colour, on every page. Colour-blind readers tell them apart (Okabe and Ito; Tol).

Greys mean nothing. Templates have these names as `palette.UP` and so on.
"""

UP, DOWN = "#D55E00", "#0072B2"
CASE, CONTROL = "#CC79A7", "#009E73"
KNOWN, MEASURED, PREDICTED = "#332288", "#44AA99", "#E69F00"
"""Where a statement comes from: papers, samples or a model. Neo4j Browser's edges have the same colours."""
POOLED, FAINT = "#222222", "#B9C0CA"
INK = "#555555"
"""A plain series, a baseline, or a mark."""
SERIES = ["#882255", "#56B4E9", "#999933", "#AA4499", "#661100", "#DDCC77", "#117733", "#EE8899"]
"""For methods, models and clusters, which a figure's own legend names."""
