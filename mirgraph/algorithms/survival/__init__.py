"""Time-to-event outcomes: Cox models, survival curves, and how well a score ranks patients."""
