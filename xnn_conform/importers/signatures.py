"""Sharing out what the user gives among the signatures of a file."""

from collections.abc import Mapping, Sequence

from ..core import Array
from ..core.names import unknown_name
from .partition import PartitionedModel
from .saved_forms import as_declared, with_names
from .source import Port, Source


def input_names(sources: Sequence[Source]) -> list[str]:
    return list(dict.fromkeys(port.name for source in sources for port in source.ports))


def inputs_by_source(sources: Sequence[Source], arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
    """Gives each array to every signature that has an input of its name and shape. It raises if there is none."""
    shares: list[dict[str, Array]] = [{} for _ in sources]
    choices = [(input_names([one]), one.input_aliases) for one in sources]
    for name, array in _named(arrays, "input", choices).items():
        complaints = []
        takers = [at for at, one in enumerate(sources) if name in (*input_names([one]), *one.input_aliases)]
        for taker in takers:
            try:
                accepted = _accept(sources[taker], name, array)
            except ValueError as error:
                complaints.append(error)
                continue
            if repeated := accepted.keys() & shares[taker].keys():
                raise ValueError(f"the input {min(repeated)!r} is given twice, once as {name!r}")
            shares[taker] |= accepted
        if len(complaints) == len(takers):
            raise complaints[0] if complaints else ValueError(unknown_name("input", name, input_names(sources)))
    return shares


def _named(
    arrays: Mapping[str, Array], role: str, choices: Sequence[tuple[Sequence[str], Mapping[str, str]]]
) -> dict[str, Array]:
    """Names the arrays that are known by their position. `choices` has each signature's names and aliases."""
    namings, complaints = [], []
    for names, aliases in choices:
        try:
            namings.append(with_names(arrays, role, names, aliases))
        except ValueError as error:
            complaints.append(error)
    if not namings:
        raise complaints[0]
    if any(list(naming) != list(namings[0]) for naming in namings):
        raise ValueError(f"the arrays have no names, and several signatures have as many {role}s; give --signature")
    return namings[0]


def _accept(source: Source, name: str, array: Array) -> dict[str, Array]:
    ports = {port.name: port for port in source.ports}
    port = ports.get(name) or ports[source.input_aliases[name]]
    return source.accept({name: as_declared(array, "input", port, source.quantization.get(port.name))}, {})


def dims_by_source(sources: Sequence[Source], dims: Mapping[str, list[int]]) -> list[dict[str, list[int]]]:
    known = [symbol for source in sources for symbol in source.symbols]
    if unknown := dims.keys() - known:
        raise ValueError(unknown_name("symbolic dimension", min(unknown), known))
    return [{symbol: turns for symbol, turns in dims.items() if symbol in source.symbols} for source in sources]


def expected_of(
    sources: Sequence[Source], inputs: Sequence[Mapping[str, Array]], arrays: Mapping[str, Array]
) -> dict[int, dict[str, Array]]:
    """For each signature that may have given these outputs, the outputs under their tensors' names."""
    arrays = _named(arrays, "output", [(one.output_names, one.output_aliases) for one in sources])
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


def as_computed(model: PartitionedModel, outputs: Mapping[str, Array]) -> dict[str, Array]:
    """Gives saved outputs the types and shapes that the model computes, which few files declare."""
    ports = {name: Port(name, recipe.sample.dtype, recipe.sample.shape) for name, recipe in model.outputs.items()}
    return {
        name: as_declared(array, "output", ports[name], model.source.quantization.get(name)) if name in ports else array
        for name, array in outputs.items()
    }
