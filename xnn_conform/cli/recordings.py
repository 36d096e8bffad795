"""The folder of `replay --record`, in which a backend may replace only its own recordings."""

import hashlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ..core.files import read_bytes, write_text
from ..destinations import DestinationError, check_replaceable
from ..graph import Case, case_text


class Recordings:
    """Checks at once that each of the case `files` can be recorded. `recorder` names the backend and its machine.

    A case file does not say who recorded it, so a hidden file lists a hash of each recording with its recorder.
    """

    def __init__(self, folder: Path, files: Collection[str], recorder: str) -> None:
        self._folder, self._recorder = folder, ascii(recorder).encode()
        self._list = folder / ".xnn-conform-recordings"
        own = set(read_bytes(self._list).split()) if self._list.exists() else set()
        for name, count in Counter(Path(file).name for file in set(files)).items():
            if count > 1:
                raise DestinationError(f"several cases are named {name}, so --record would keep only one")
            check_replaceable(folder / name, lambda content: self._digest(content) in own, files)

    def save(self, case: Case, file: str) -> None:
        write_text(path := self._folder / Path(file).name, case_text(case))
        with self._list.open("ab") as digests:  # Appending lets several commands share the folder.
            digests.write(self._digest(path.read_bytes()) + b"\n")

    def _digest(self, content: bytes) -> bytes:
        return hashlib.sha256(self._recorder + content).hexdigest().encode()
