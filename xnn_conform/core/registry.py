"""Tables of functions by operator name."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Registry(dict[str, T]):
    def register(self, *names: str) -> Callable[[T], T]:
        """A decorator that enters a function under each of these names."""

        def enter(function: T) -> T:
            self.update(dict.fromkeys(names, function))
            return function

        return enter
