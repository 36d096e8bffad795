"""Claiming the folder that reports go to: one command at a time, and no earlier verdict in it meanwhile.

This avoids the package's slow imports, so that a claim can come before them.
"""

import contextlib
import fcntl
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from .destinations import DestinationError, check_replaceable, check_writable, has_format

DEFAULT_FOLDER = "xnn-conform-out"
RESULTS = "results.json"
#: Where the earlier results wait until there are new ones. The other reports can be rendered from them again.
PREVIOUS_RESULTS = "results.previous.json"
MARKDOWN_MARK = "<!-- Written by xnn-conform, which replaces this file in its next run. -->\n"
LCOV = "coverage.lcov"
#: Each record of that file starts with the name of its test, which is this and the library's hash.
LCOV_MARK = "TN:xnn_conform_"
#: The reports that are rendered from the results, each with a test that the reports of every release pass.
_RENDERED = {
    # Releases up to c228865 wrote no mark, but began with the verdict and then gave the command.
    "report.md": re.compile(rb"(?s)%s|\A## [A-Z]+: .*?\n```+sh\nxnn-conform " % MARKDOWN_MARK.encode()).search,
    "junit.xml": re.compile(rb'<testsuites name="xnn-conform"').search,
    "report.html": re.compile("<title>[^<]* · xnn-conform</title>".encode()).search,
    LCOV: re.compile(LCOV_MARK.encode()).match,
}
#: The name of a finding's file: its id, which ends in a hash, and a suffix.
_FINDING_FILE = re.compile(r".*-[0-9a-f]{8}\.\w+")


class Claim:
    """Locks a folder and takes its reports away at once, since SIGKILL leaves no chance to do so later.

    Raises DestinationError, and changes nothing, if the folder is busy, cannot be written, or has a file of the user's
    where a report would go. Results that are among the command's `inputs` stay where they are.
    """

    def __init__(self, folder: Path, inputs: Iterable[Path] = ()) -> None:
        self._results, self._previous = folder / RESULTS, folder / PREVIOUS_RESULTS
        self._folder, self._made_folder = folder, not os.path.lexists(folder)
        read = {os.path.realpath(path) for path in inputs}
        self._is_read = any(os.path.realpath(path) in read for path in (folder, self._results, self._previous))
        self._lock: int | None = None
        #: The permissions of the files that were taken away, and the content of those that were deleted.
        self._modes: dict[Path, int] = {}
        self._deleted: dict[Path, bytes] = {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._take_lock()
            self._check_contents()
            self._take_reports()
        except BaseException as error:
            self._unlock()
            if isinstance(error, OSError):
                raise DestinationError(f"{folder}: cannot write: {error.strerror}") from error
            raise

    def put_back(self) -> None:
        """Restores the earlier reports, for a command that turned out to have none of its own to write."""
        if not any(path.exists() for path in self._modes):
            for path, content in self._deleted.items():
                path.write_bytes(content)
            if self._results.resolve() in self._modes:
                shutil.move(self._previous, self._results.resolve())

    def release(self) -> None:
        """Gives new reports the permissions of those that they replace, drops superseded results, and unlocks."""
        for path, mode in self._modes.items():
            with contextlib.suppress(OSError):  # It was not written again.
                path.chmod(mode)
        if self._results.exists() and not self._is_read:
            self._previous.unlink(missing_ok=True)
        if self._made_folder:
            with contextlib.suppress(OSError):  # It stays unless it is empty.
                self._folder.rmdir()
        self._unlock()

    def _take_lock(self) -> None:
        """Locks the folder itself, so that the lock leaves no file behind and ends with this process."""
        self._lock = os.open(self._folder, os.O_RDONLY)
        os.register_at_fork(after_in_child=self._unlock)  # A worker that outlives us must not hold it.
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DestinationError(f"{self._folder}: another run is writing there; choose another folder") from None
        except OSError:
            pass  # Some network file systems cannot lock a folder, which is no reason not to run.

    def _unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _check_contents(self) -> None:
        for name, is_ours in (dict.fromkeys((RESULTS, PREVIOUS_RESULTS), has_format("results")) | _RENDERED).items():
            check_replaceable(self._folder / name, is_ours)
        check_writable(findings := self._folder / "findings")
        for path in findings.glob("*.json"):  # A finding's other files go with its case.
            if _FINDING_FILE.fullmatch(path.name):
                check_replaceable(path, has_format("case"))

    def _take_reports(self) -> None:
        for name in _RENDERED if self._is_read else (*_RENDERED, RESULTS):
            if (path := (self._folder / name).resolve()).exists():  # A link stays a link.
                self._modes[path] = path.stat().st_mode
                if name == RESULTS:
                    shutil.move(path, self._previous)
                else:
                    self._deleted[path] = path.read_bytes()
                    path.unlink()
