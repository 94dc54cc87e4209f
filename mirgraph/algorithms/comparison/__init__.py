"""Cases against controls, and what many such comparisons say together."""
