"""With this folder on PYTHONPATH, a Python on Linux lacks what one on macOS lacks, and gives that system's name."""

import os
import platform
import sys


def _hide_proc(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and str(arguments[0]).startswith("/proc/"):
        raise PermissionError(f"{arguments[0]} is hidden")  # Unlike a missing folder, pathlib's glob expects this here.


sys.addaudithook(_hide_proc)
platform.system = lambda: "Darwin"
platform.libc_ver = lambda: ("", "")
del os.sched_getaffinity
