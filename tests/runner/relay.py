"""A bad line between the host and a runner:  python relay.py FLAW ARGUMENT RUNNER...

delay SECONDS   holds all bytes back for that long, in each direction
gather COUNT    holds requests back from the first that has `MARKER` in it, until that many have come
cut FOLDER      hangs up, once that folder exists
noise FOLDER    changes one byte of each answer, once that folder exists
"""

import os
import struct
import subprocess
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

MARKER = struct.pack("<f", 4242.25)
flaw, argument, *command = sys.argv[1:]


def arrivals(file):
    queue = SimpleQueue()

    def read():
        while data := os.read(file, 1 << 16):
            queue.put((time.monotonic(), data))
        queue.put(None)

    Thread(target=read, daemon=True).start()
    for arrived, data in iter(queue.get, None):
        if flaw == "delay":
            time.sleep(max(arrived + float(argument) - time.monotonic(), 0))
        yield data


def pass_requests():
    held, gathering = b"", flaw == "gather"
    for data in arrivals(0):
        held += data
        gathering = gathering and held.count(MARKER) < int(argument)
        if not (gathering and MARKER in held):
            runner.stdin.write(held)
            runner.stdin.flush()
            held = b""
    runner.stdin.close()


# What the runner says of a line that is cut does not come through it.
complaints = subprocess.DEVNULL if flaw == "cut" else None
runner = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints)
Thread(target=pass_requests, daemon=True).start()
for data in arrivals(runner.stdout.fileno()):
    if flaw == "cut" and Path(argument).exists():
        print("Connection reset", file=sys.stderr, flush=True)
        os._exit(255)
    if flaw == "noise" and Path(argument).exists():
        data = data[:-1] + bytes([data[-1] ^ 1])
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
