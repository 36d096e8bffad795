"""Scaled dot-product attention."""

import numpy as np

from ...core import Datatype
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..growers import grower
from ..shapes import BATCH, Dim, History, ShapeForm


def _form(b: CaseBuilder) -> ShapeForm:
    # If it is steady, only the keys' tokens change, as they do when a model decodes.
    steady = b.draw.chance(0.3 * (not b.plan.long and not b.plan.rows))
    dims = (Dim(steady, weight=0.5), Dim(steady, weight=1.3), Dim(steady, weight=1.2))
    return ShapeForm(dims, BATCH._replace(weight=0 if steady else 0.25, fixed=steady), fixed_rank=steady)


def _domain(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    return Domain(-1, 1)


def _mask_out(b: CaseBuilder, mask: Operand) -> None:
    """Sets entries to -inf, causally or at random, but leaves each row a key."""
    causal, rng = b.draw.chance(0.5), b.draw.details().arrays
    for array in b.feeds[mask.value]():
        rows, columns = array.shape
        hidden = ~np.tri(rows, columns, dtype=bool) if causal else rng.random(array.shape) < 0.6
        if not causal:
            hidden[np.arange(rows), rng.integers(columns, size=rows)] = False
        array[hidden] = -np.inf


@grower("scaled_dot_product_attention", _form, _domain)
def _attention(b: CaseBuilder, op: str, query: Operand) -> Operand:
    draw, timeline, datatype = b.draw, b.timeline, query.datatype
    need(query.least_rank >= 3 and all(all(shape[-3:]) for shape in query.shapes))
    channels = max(query.sizes(-1))
    rows = max(query.largest // channels, 1)
    most_keys = min((8 * b.size + 200) / max(rows, channels), 12 if b.plan.least_elements else 1600)
    long_keys = b.plan.axis == -2  # Otherwise it is the values' channels that may be long.
    keys = timeline.varying(lambda: b.dimension(most_keys, may_be_long=long_keys), 0.6)
    most_depth = min((4 * b.size + 100) / max(rows, *keys), 150)
    depths = timeline.varying(lambda: b.dimension(most_depth, may_be_long=not long_keys), 0.2)
    if b.plan.least_elements or b.plan.rows:
        depths = query.sizes(-1)
    b.check_size([(rows, max(keys))])
    need(rows * max(keys) * max(channels, *depths) <= 40 * b.plan.most_elements)
    shared = timeline.varying(lambda: draw.chance(0.4), 0.2 if draw.allows("rank_changes") else 0)
    leading = [shape[: -3 if multi_query else -2] for shape, multi_query in zip(query.shapes, shared, strict=True)]
    entries = range(len(timeline))

    reach = draw.pick(1, 3, 3 if b.in_graph else 12) / channels**0.5
    key = b.operand(datatype, [(*leading[i], keys[i], query.shapes[i][-1]) for i in entries], Domain(-1, 1), 0.2)
    value = b.operand(datatype, [(*leading[i], keys[i], depths[i]) for i in entries], Domain(-2, 2), 0.2)
    scale = b.operand(datatype, [shape[-1:] for shape in query.shapes], Domain(draw.pick(reach / 2, -reach), reach))
    shifts = Domain(*draw.pick((0, 0), (-2, 2), (-2, 2), (-2, 2) if b.in_graph else (-40, -30)))
    mask_shapes: History = [(query.shapes[i][-2], keys[i]) for i in entries]
    if datatype.is_float and draw.feature("non_finite", 0.3):
        mask = b.input(datatype, mask_shapes, shifts)
        _mask_out(b, mask)
    else:
        mask = b.operand(datatype, mask_shapes, shifts, 0.4)
    cap = draw.pick(0.5, 2.0, 30.0, draw.uniform(0.3, 5)) if draw.chance(0.4) else None
    return b.add(op, query, key, value, scale, mask, cap=cap)
