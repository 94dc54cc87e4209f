"""The page on one miRNA, or on those of a screen."""
