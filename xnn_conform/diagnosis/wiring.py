"""Choosing groups of a model's nodes by how they are connected. Nodes are known by their indices."""

from abc import ABC, abstractmethod
from collections.abc import Collection

_LARGEST_GROUP = 16
#: A layer with more weights than this is sent along only with the node that reads it.
_LIGHT_LAYER = 2**17


class Wiring(ABC):
    @abstractmethod
    def sources(self, index: int) -> list[int]:
        """Lists the nodes whose results a node reads."""

    @abstractmethod
    def is_layer(self, index: int) -> bool:
        """Says whether a backend fuses nothing across this node."""

    @abstractmethod
    def weights(self, index: int) -> int:
        """Counts a node's constants."""

    @abstractmethod
    def results(self, index: int) -> int:
        """Counts the numbers that a node computes."""

    @abstractmethod
    def parts(self, indices: Collection[int]) -> list[list[int]]:
        """Divides these nodes into groups that can each run by itself."""

    def neighbourhood(self, last: int, among: Collection[int]) -> list[int]:
        """Gives a node, and the nearest ones before it that a backend might fuse with it."""
        group = [last]
        for index in group:  # It grows as it is walked, so nearer nodes come first.
            if index == last or not self.is_layer(index):
                sources = [source for source in self.sources(index) if source in among and source not in group]
                group += [one for one in sources if index == last or self.weights(one) <= _LIGHT_LAYER]
            if len(group) >= _LARGEST_GROUP:
                break
        return sorted(group[:_LARGEST_GROUP])

    def ancestry(self, last: int, among: Collection[int]) -> list[int]:
        """Gives a node, and all that it depends on."""
        behind, pending = set(), [last]
        while pending:
            if (index := pending.pop()) not in behind:
                behind.add(index)
                pending += self.sources(index)
        return sorted(behind.intersection(among))

    def elements(self, indices: Collection[int]) -> int:
        """Counts the weights that these nodes have, and the numbers that they compute."""
        return sum(self.weights(index) + self.results(index) for index in indices)
