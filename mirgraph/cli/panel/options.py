"""The options that the commands of `mirgraph panel` share."""

from typing import Annotated

import typer

MODELS = "dann, sparse, mirna, clinical, linear or xgboost"
Items = list[str] | None
Where = Annotated[Items, typer.Option(help="Use only rows with KEY=VALUE, KEY!=VALUE or KEY>=NUMBER.")]
Prevalence = Annotated[float | None, typer.Option(help="The share of cases at which to give predictive values.")]
External = Annotated[str | None, typer.Option(help="Another loaded cohort or study, to validate on.")]
ExternalColumn = Annotated[str | None, typer.Option(help="Its name in the external cohort, if that differs.")]
ExternalValues = Annotated[Items, typer.Option(help="The same as without `external-`, for the external cohort.")]


def given(**options: object) -> dict[str, object]:
    """The options that were used, as a panel's settings."""
    return {name: tuple(v) if isinstance(v, list) else v for name, v in options.items() if v is not None and v != []}
