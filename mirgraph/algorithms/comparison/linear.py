"""One weighted linear model for each feature, all at once. Matrices are samples x features."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

CASE = 1
"""The design's column that is 1 for cases. Column 0 is the intercept."""
NEGLIGIBLE = 1e-9
CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Design:
    columns: np.ndarray
    blocks: np.ndarray | None = None
    """Each sample's pair, numbered from 0."""
    correlation: float | None = None
    """Between the samples of a pair. None gives each pair an intercept of its own instead."""


@dataclass(frozen=True, eq=False)
class Estimates:
    change: np.ndarray
    """Cases minus controls. NaN where the values that are present cannot tell."""
    unscaled: np.ndarray
    """Its variance, in units of the residual variance."""
    variance: np.ndarray
    freedom: np.ndarray
    fitted: np.ndarray


def _fit(values: np.ndarray, weights: np.ndarray, design: Design) -> tuple[np.ndarray, ...]:
    """By the normal equations. Pairs are taken out of those, and so need no columns, however many there are."""
    present, x = np.isfinite(values), design.columns
    weights, width = np.where(present, weights, 0), x.shape[1]
    means = np.where(present, values, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    y = np.where(present, values - means, 0)
    xx = (weights.T @ (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)).reshape(-1, width, width)
    xy, yy = (weights * y).T @ x, (weights * y * y).sum(axis=0)
    floor, freedom = NEGLIGIBLE * np.trace(xx, axis1=1, axis2=2)[:, None], present.sum(axis=0)

    if design.blocks is not None:
        members, r = sparse.csr_array((np.ones(len(x)), (design.blocks, np.arange(len(x))))), design.correlation
        sizes, spread = members @ present.astype(float), weights if r is None else np.sqrt(weights)
        if r is None:
            shares = np.divide(1, members @ weights, out=np.zeros_like(sizes), where=sizes > 0)
            freedom = freedom - (sizes > 0).sum(axis=0)
        else:
            shares = r / (1 + (sizes - 1) * r)
        block_x = np.stack([(members @ (spread * column[:, None])).T for column in x.T], axis=1)
        block_y, shared = (members @ (spread * y)).T, block_x * shares.T[:, None, :]
        xx = (xx - shared @ block_x.transpose(0, 2, 1)) / (1 - (r or 0))
        xy = (xy - (shared * block_y[:, None, :]).sum(axis=2)) / (1 - (r or 0))
        yy = (yy - (shares.T * block_y**2).sum(axis=1)) / (1 - (r or 0))

    strengths, axes = np.linalg.eigh(xx)
    told = strengths > floor
    inverse = (axes * np.divide(1, strengths, out=np.zeros_like(strengths), where=told)[:, None, :]) @ axes.mT
    coefficients = (inverse @ xy[:, :, None])[:, :, 0]
    is_told = (axes[:, CASE] ** 2 * told).sum(axis=1) > 1 - 1e-6
    freedom = freedom - told.sum(axis=1)
    variance = np.maximum(yy - (coefficients * xy).sum(axis=1), 0) / np.where(freedom > 0, freedom, np.nan)
    fitted = x @ coefficients.T
    if design.blocks is not None and design.correlation is None:
        fitted += (shares * (members @ (weights * (y - fitted))))[design.blocks]
    return np.where(is_told, coefficients[:, CASE], np.nan), inverse[:, CASE, CASE], variance, freedom, fitted + means


def fit(values: np.ndarray, design: Design, weights: np.ndarray | None = None) -> Estimates:
    """Missing values are left out, feature by feature."""
    weights = np.broadcast_to(1.0, values.shape) if weights is None else weights
    width = design.columns.shape[1]
    step = max(1, CELLS_AT_ONCE // (width * max(len(values), width)))
    parts = [_fit(values[:, i : i + step], weights[:, i : i + step], design) for i in range(0, values.shape[1], step)]
    return Estimates(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))
