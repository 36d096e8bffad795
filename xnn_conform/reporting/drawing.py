"""Laying out a case's graph from top to bottom, for a template to draw as SVG."""

import contextlib
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from ..core import Array, Node, Refusal, Role, Shape, Value
from ..graph import Case, Step, infer_shapes, validate
from ..ops import OPS

#: A larger graph would make a picture that nobody can read.
MOST_NODES = 40

# In pixels. The text is monospaced, so its width is known without a font.
_LETTER, _LINE, _PADDING, _GAP_ACROSS, _GAP_DOWN = 7.3, 16, 10, 14, 26
_MOST_LETTERS, _MOST_LINES, _MOST_ELEMENTS = 40, 8, 6


@dataclass(eq=False)
class Box:
    #: "operator", a value's role, "wrong", or "bend" for an unseen box that keeps a lane free for a long edge.
    kind: str
    lines: list[str]
    sources: list["Box"] = field(default_factory=list)
    layer: int = 0
    #: The middle of its top edge.
    x: float = 0
    y: float = 0

    @property
    def width(self) -> int:
        return round(max(map(len, self.lines), default=0) * _LETTER) + 2 * _PADDING

    @property
    def height(self) -> int:
        return len(self.lines) * _LINE + _PADDING


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: list[Box]
    #: SVG path data.
    edges: list[str]


def draw(case: Case, step: int | None, wrong_output: str | None) -> Drawing | None:
    """Lays out a graph, with the shapes and data of `step`. An invalid one gets its shapes as declared."""
    if not 0 < len(case.subgraph.nodes) <= MOST_NODES:
        return None
    shown_step = case.steps[step or 0] if 0 <= (step or 0) < len(case.steps) else Step({})
    boxes = _boxes(case, shown_step, wrong_output)
    _add_bends(boxes)
    layers = [[box for box in boxes if box.layer == layer] for layer in sorted({box.layer for box in boxes})]
    height = _place(layers)
    left = min(box.x - box.width / 2 for box in boxes) - 2
    for box in boxes:
        box.x = round(box.x - left)
    shown = [box for box in boxes if box.kind != "bend"]
    edges = [_edge(box, port) for box in shown for port in range(len(box.sources))]
    return Drawing(round(max(box.x + box.width / 2 for box in boxes)) + 2, height, shown, edges)


def _shapes(case: Case, given: dict[str, Shape]) -> dict[Value, Shape | None]:
    shapes = {value: given.get(name, value.shape) for name, value in case.subgraph.values.items()}
    with contextlib.suppress(Refusal):
        validate(case.subgraph)
        shapes |= infer_shapes(case.subgraph, given)
    return shapes


def _boxes(case: Case, step: Step, wrong_output: str | None) -> list[Box]:
    shapes = _shapes(case, step.shapes)
    boxes: list[Box] = []
    latest: dict[Value, Box] = {}  # A value that is written again gets a new box, so no edge points upwards.

    def add_value(value: Value, sources: list[Box], layer: int) -> None:
        kind = "wrong" if value.name == wrong_output else str(value.role)
        lines = _value_lines(value, shapes[value], step.inputs.get(value.name, value.data))
        latest[value] = Box(kind, _fit(lines), sources, layer)
        boxes.append(latest[value])

    for node in case.subgraph.nodes:
        layer = 1 + max((latest[value].layer for value in node.inputs if value in latest), default=0)
        for value in node.inputs:
            if value not in latest:
                add_value(value, [], layer - 1)
        operator = Box("operator", _fit(_node_lines(node)), [latest[value] for value in node.inputs], layer)
        boxes.append(operator)
        for value in node.outputs:
            add_value(value, [operator], layer + 1)
    return boxes


def _value_lines(value: Value, shape: Shape | None, data: Array | None) -> list[str]:
    name = value.name if value.role is Role.internal else f"{value.role} {value.name}"
    lines = [name, f"{value.datatype} {'' if shape is None else list(shape)}".strip()]
    if value.scale is not None:
        lines.append(f"scale {value.scale:.4g}, zero {value.zero_point}")
    if value.scales is not None and value.scales.size <= _MOST_ELEMENTS:
        lines.append(f"scales {_listed(value.scales)}")
    if value.zero_points is not None and value.zero_points.size <= _MOST_ELEMENTS:
        lines.append(f"zeros {_listed(value.zero_points)}")
    if value.pack_to_fp16:
        lines.append("given as fp32")
    if data is not None and 0 < data.size <= _MOST_ELEMENTS:
        lines.append(f"= {_listed(data)}")
    return lines


def _listed(array: Array) -> str:
    return ", ".join(str(number).removesuffix(".0") for number in array.flat)


def _node_lines(node: Node) -> list[str]:
    lines = [node.op, *sorted(node.flags)]
    for param in OPS[node.op].params:
        given = node.params[param.name]
        if given is not None and given != param.default:
            text = f"{given:.10g}" if isinstance(given, float) else list(given) if isinstance(given, tuple) else given
            lines.append(f"{param.name} {text}")
    return lines


def _fit(lines: list[str]) -> list[str]:
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], f"and {len(lines) - _MOST_LINES + 1} more"]
    return [line if len(line) <= _MOST_LETTERS else line[: _MOST_LETTERS - 1] + "…" for line in lines]


def _add_bends(boxes: list[Box]) -> None:
    for box in list(boxes):
        for port, source in enumerate(box.sources):
            for layer in range(source.layer + 1, box.layer):
                box.sources[port] = Box("bend", [], [box.sources[port]], layer)
                boxes.append(box.sources[port])


def _place(layers: list[list[Box]]) -> int:
    """Puts each box under its sources, as near as its neighbours allow. Gives the whole height."""
    top = 2
    for layer, below in pairwise([*layers, []]):
        ideal_x = {box: fmean(source.x for source in box.sources) for box in layer if box.sources}
        for reader in below:  # A box with no source stands beside the other operands of its reader, in their order.
            placed = [port for port, source in enumerate(reader.sources) if source in ideal_x]
            for port, source in enumerate(reader.sources):
                beside = ideal_x[reader.sources[placed[0]]] + port - placed[0] if placed else len(ideal_x)
                ideal_x.setdefault(source, beside)
        layer.sort(key=ideal_x.__getitem__)
        right = -float("inf")
        for box in layer:
            box.x = max(ideal_x[box], right + _GAP_ACROSS + box.width / 2)
            right = box.x + box.width / 2
        shift, height = fmean(box.x - ideal_x[box] for box in layer), max(box.height for box in layer)
        for box in layer:
            box.x, box.y = box.x - shift, top + (height - box.height) // 2
        top += height + _GAP_DOWN
    return top - _GAP_DOWN + 2


def _edge(box: Box, port: int) -> str:
    """Gives the path to one operand of a box. Operands enter from left to right, in the order of the arguments."""
    points = [(box.x + box.width * ((port + 1) / (len(box.sources) + 1) - 0.5), box.y - 1)]
    source = box.sources[port]
    while source.kind == "bend":
        points += [(source.x, source.y + 2 * _LINE), (source.x, source.y - _LINE)]
        (source,) = source.sources
    points.append((source.x, source.y + source.height))
    points.reverse()
    curves = (
        f"C{x0:.0f} {(y0 + y1) / 2:.0f} {x1:.0f} {(y0 + y1) / 2 - 4:.0f} {x1:.0f} {y1:.0f}"
        for (x0, y0), (x1, y1) in pairwise(points)
    )
    return f"M{points[0][0]:.0f} {points[0][1]:.0f}" + "".join(curves)
