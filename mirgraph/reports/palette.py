"""One meaning for each colour, on every page. Colour-blind readers tell them apart (Okabe and Ito; Tol)."""

UP, DOWN = "#D55E00", "#0072B2"
CASE, CONTROL = "#CC79A7", "#009E73"
POOLED, FAINT = "#222222", "#B9C0CA"
