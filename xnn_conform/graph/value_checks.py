"""What makes one value valid, whatever nodes use it."""

import numpy as np

from ..core import MAX_RANK, Array, Datatype, Role, Rule, Shape, Status, Value, refuse, require
from ..core.limits import check_tensor_size

_SMALLEST_NORMAL = 2.0**-126
_SYMMETRIC = (Datatype.qint32, Datatype.qcint32, Datatype.qcint8, Datatype.qcint2, Datatype.qint2)


def check_extent(value: Value, shape: Shape) -> None:
    if len(shape) > MAX_RANK:
        refuse(
            f"{value.name!r} has rank {len(shape)}, above {MAX_RANK}",
            Rule.max_rank,
            status=Status.unsupported_parameter,
        )
    check_tensor_size(value.name, shape, value.datatype)


def check_value(value: Value) -> None:
    name, datatype, shape = value.name, value.datatype, value.declared_shape
    if shape is not None:
        check_extent(value, shape)
    if value.pack_to_fp16 and (not value.is_static or datatype is not Datatype.fp16):
        refuse(f"{name!r} is packed to fp16, so it must be a static fp16 value", Rule.packed_to_fp16)
    if value.zero_points is not None:
        _check_zero_points(value, value.zero_points)
    if datatype.has_scale:
        _check_quantization(value)
        return
    if value.scale is not None or value.zero_point != 0:
        refuse(
            f"{name!r} is {datatype}, which takes no scale or zero point",
            Rule.needless_quantization,
            status=Status.unsupported_parameter,
        )
    if datatype is Datatype.qdint8:
        if value.role is not Role.internal:
            refuse(
                f"{name!r} is qdint8, so it must be internal",
                Rule.external_qdint8 if value.is_external else Rule.stored_qdint8,
                status=Status.unsupported_parameter,
            )
        rank = MAX_RANK if shape is None else len(shape)
        if not 0 <= value.num_nonbatch_dims <= rank:
            refuse(
                f"{name!r} has num_nonbatch_dims {value.num_nonbatch_dims}, but a rank of at most {rank}",
                Rule.nonbatch_dims,
            )


def _check_zero_points(value: Value, zero_points: Array) -> None:
    require(
        value.datatype is Datatype.qcint2,
        f"{value.name!r} is {value.datatype}, but only qcint2 has a zero point for each channel",
        Rule.channel_zero_points,
        status=Status.unsupported_parameter,
    )
    require(
        zero_points.size == (0 if value.scales is None else value.scales.size) and np.isfinite(zero_points).all(),
        f"{value.name!r} needs one finite zero point for each scale",
        Rule.channel_zero_points,
    )


def _check_quantization(value: Value) -> None:
    name, datatype = value.name, value.datatype
    given = value.scales if datatype.has_many_scales else value.scale
    if given is None:
        refuse(f"{name!r} is {datatype}, so it needs a scale", Rule.missing_scale)
    # All are in range if the extremes are. A NaN comes out as both.
    for scale in (given.min(initial=1), given.max(initial=1)) if isinstance(given, np.ndarray) else (given,):
        if not _SMALLEST_NORMAL <= scale < np.inf:
            refuse(f"{name!r} needs a positive, finite, normal scale, not {float(scale)}", Rule.scale_range)

    symmetric = datatype in _SYMMETRIC
    least, greatest = (0, 0) if symmetric else datatype.code_range
    if not least <= value.zero_point <= greatest:
        refuse(
            f"{name!r} has zero point {value.zero_point}, outside {least} to {greatest} for {datatype}",
            Rule.symmetric_zero_point if symmetric else Rule.zero_point_range,
        )
    if datatype.has_many_scales:
        rank = MAX_RANK if value.declared_shape is None else len(value.declared_shape)
        if not 0 <= value.channel_dim < rank:
            refuse(f"{name!r} has channel_dim {value.channel_dim}, but rank {rank}", Rule.channel_dim_range)
