"""The table of kernels. Each takes the arguments of its operator's `out` variant, without `out` itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ....core import Array
from ...tensors import Unsupported

Function = TypeVar("Function", bound=Callable[..., Any])

#: They leave the elements in their order, and at most change the shape.
RESHAPES = {"view_copy", "et_view", "squeeze_copy", "unsqueeze_copy", "alias_copy", "clone", "_clone_dim_order"}


@dataclass(frozen=True)
class Kernel:
    #: It gives an array, or a tuple of them.
    function: Callable[..., Any]
    #: Whether ExecuTorch's result may differ by rounding. It does not where elements are only moved or compared.
    rounds: bool = True
    #: Whether its tensors are first converted to the result's type, or to fp32 if that is a narrower float.
    promotes: bool = False
    #: The argument that it overwrites. Its first result is then that tensor's new contents.
    changes: int | None = None
    #: The argument that picks rows of the first.
    looks_up: int | None = None

    def __call__(self, arguments: Sequence[Any], result_type: np.dtype[Any]) -> list[Array]:
        """Gives the results, which still have to be converted to the types that the file declares."""
        if self.promotes:
            working_type = np.promote_types(result_type, np.float32) if result_type.kind in "fV" else result_type
            arguments = [
                one.astype(working_type, copy=False) if isinstance(one, np.ndarray) else one for one in arguments
            ]
        try:
            with np.errstate(all="ignore"):
                results = self.function(*arguments)
        except (AttributeError, TypeError) as error:  # The file alone says how many there are, and of what types.
            raise Unsupported(f"the kernel here does not take its arguments ({error})") from error
        return [np.asarray(y) for y in (results if isinstance(results, tuple) else [results])]


#: By `name`, or by `name.overload` where an overload differs. Only the operators on plain numbers keep their namespace.
_KERNELS: dict[str, Kernel] = {}


def add_kernels(functions: Mapping[str, Callable[..., Any]], **traits: Any) -> None:
    _KERNELS.update({name: Kernel(function, **traits) for name, function in functions.items()})


def kernel(*names: str, **traits: Any) -> Callable[[Function], Function]:
    """A decorator that enters a function under each of these names."""

    def enter(function: Function) -> Function:
        add_kernels(dict.fromkeys(names, function), **traits)
        return function

    return enter


def find_kernel(operator: str, overload: str) -> Kernel | None:
    """Finds the kernel of an operator such as `aten::add`. One whose name ends in `_` works in place."""
    name = operator.rpartition("::")[2]
    if name.endswith("_") and (plain := find_kernel(operator.removesuffix("_"), overload)):
        return replace(plain, function=lambda *arguments: (plain.function(*arguments),) * 2, changes=0)
    return _KERNELS.get(operator) or _KERNELS.get(f"{name}.{overload}") or _KERNELS.get(name)


def widened(x: Any) -> Any:
    """Converts an array of floats to float64, and leaves anything else as it is."""
    return x.astype(np.float64) if isinstance(x, np.ndarray) and x.dtype.kind in "fV" else x
