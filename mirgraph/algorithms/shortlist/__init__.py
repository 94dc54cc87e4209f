"""From comparisons of cases with controls to what a new study would find."""
