"""Sharing out what the user gives among the signatures of a file."""

from collections.abc import Mapping, Sequence

from ..core import Array
from ..core.names import unknown_name
from .source import Source


def input_names(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(port.name for source in sources for port in source.ports))


def inputs_by_source(sources: Sequence[Source], arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
    """Gives each array to every signature that has an input of its name and shape. It raises if there is none."""
    shares: list[dict[str, Array]] = [{} for _ in sources]
    for name, array in arrays.items():
        complaints = []
        takers = [at for at, one in enumerate(sources) if name in (*input_names([one]), *one.input_aliases)]
        for taker in takers:
            try:
                accepted = sources[taker].accept({name: array}, {})
            except ValueError as error:
                complaints.append(error)
                continue
            if repeated := accepted.keys() & shares[taker].keys():
                raise ValueError(f"the input {min(repeated)!r} is given twice, once as {name!r}")
            shares[taker] |= accepted
        if len(complaints) == len(takers):
            raise complaints[0] if complaints else ValueError(unknown_name("input", name, input_names(sources)))
    return shares


def dims_by_source(sources: Sequence[Source], dims: Mapping[str, list[int]]) -> list[dict[str, list[int]]]:
    known = [symbol for source in sources for symbol in source.symbols]
    if unknown := dims.keys() - known:
        raise ValueError(unknown_name("symbolic dimension", min(unknown), known))
    return [{symbol: turns for symbol, turns in dims.items() if symbol in source.symbols} for source in sources]


def expected_of(
    sources: Sequence[Source], inputs: Sequence[Mapping[str, Array]], arrays: Mapping[str, Array]
) -> dict[int, dict[str, Array]]:
    """For each signature that may have given these outputs, the outputs under their tensors' names."""
    names = [{**one.output_aliases, **{name: name for name in one.output_names}} for one in sources]
    for name in arrays:
        if not any(name in known for known in names):
            raise ValueError(unknown_name("output", name, [one for known in names for one in known]))
    owners = [at for at, known in enumerate(names) if arrays.keys() <= known.keys()]
    if not owners:
        raise ValueError("no one signature has all of the expected outputs")
    fed = [at for at in owners if len(inputs[at]) == len(sources[at].ports)]
    if not fed:
        missing = [name for name in input_names([sources[owners[0]]]) if name not in inputs[owners[0]]]
        raise ValueError(f"the expected outputs need the inputs that gave them, but --input lacks {missing[0]!r}")
    return {at: {names[at][name]: array for name, array in arrays.items()} for at in fed}
