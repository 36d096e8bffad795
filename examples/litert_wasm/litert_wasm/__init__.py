"""A backend for xnn-conform that runs TFLite files in LiteRT.js, whose XNNPACK is built for WebAssembly."""

import json
import os
import shutil
import socket
import subprocess
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

import xnn_conform as xc
from xnn_conform.litert.runtime import TfliteRuntime, compiled_settings
from xnn_conform.runtime import Session

Shapes = dict[str, tuple[int, ...]]
#: LiteRT.js has arrays for inputs and outputs of these datatypes only.
DATATYPES = ("fp32", "int32", "quint8")


class WasmCrash(Exception):
    """The harness reports any exception but a Refusal as a finding."""


def lacks(what: str) -> NoReturn:
    raise xc.Refusal("unsupported_parameter", what)


def find_package() -> Path:
    """Gives the folder of @litertjs/core, or says what is missing."""
    if not shutil.which("node"):
        raise FileNotFoundError("it needs Node.js 20 or later, and `node` is not on the PATH")
    folder = Path(os.environ.get("LITERT_WASM_MODULES", "node_modules"), "@litertjs/core").absolute()
    if not (folder / "package.json").is_file():
        raise FileNotFoundError(
            f"there is no npm package at {folder}: install it, and set LITERT_WASM_MODULES to its node_modules folder"
        )
    return folder


@cache
def start_node() -> tuple[bytes, subprocess.Popen[bytes]]:
    """Gives the address at which driver.mjs listens, and its process, which ends when its stdin closes."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("")  # Linux picks an address that leaves no file behind.
        listener.listen()
        command = ["node", str(Path(__file__).with_name("driver.mjs")), str(find_package()), str(listener.fileno())]
        return listener.getsockname(), subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])


class Connection:
    """The way to one model in Node. If it is dropped before `close`, Node stops whatever that model is doing."""

    def __init__(self) -> None:
        with socket.socket(socket.AF_UNIX) as ours:
            try:
                ours.connect(start_node()[0])
            except ConnectionRefusedError:  # Node died in an earlier case, which is not this one's fault.
                start_node.cache_clear()
                ours.connect(start_node()[0])
            self.stream = ours.makefile("rw", encoding="utf-8")

    def ask(self, call: str, **arguments: object) -> dict[str, Any]:
        print(json.dumps({"call": call, **arguments}), file=self.stream, flush=True)
        line = ""
        with suppress(ConnectionResetError):
            line = self.stream.readline()
        answer: dict[str, Any] = json.loads(line) if line else {"crashed": "Node ended without an answer"}
        if "crashed" in answer:
            self.stream.close()
            raise WasmCrash(answer["crashed"])
        if "refused" in answer:  # The model is valid, so the harness reports this status as a fault.
            raise xc.Refusal("invalid_parameter", f"LiteRT.js says: {answer['refused']}")
        return answer

    def close(self) -> None:
        if not self.stream.closed:
            self.ask("close")
            self.stream.close()


class LitertWasmRuntime(TfliteRuntime):
    @classmethod
    def backend_identity(cls) -> dict[str, str]:
        """The worker asks before it forks. So its children share one Node, and an error here is not a finding."""
        Connection().close()
        version = json.loads((find_package() / "package.json").read_bytes())["version"]
        return super().backend_identity() | {"variant": version, "file": f"@litertjs/core {version}"}

    def __init__(
        self, subgraph: xc.Subgraph, *, threads: int = 1, flags: Iterable[str] = (), session: Session | None = None
    ) -> None:
        super().__init__(subgraph, threads=threads, flags=flags, session=session)
        for value in (*self.subgraph.inputs, *self.subgraph.outputs):
            if value.datatype not in DATATYPES:
                lacks(f"LiteRT.js has no input or output of {value.datatype}")
        if compiled_settings(self.flags, session.case.weights_cache if session else None):
            lacks("LiteRT.js cannot give the delegate flags or a weight cache")
        self.node = Connection()
        try:
            loaded = self.node.ask("load", file=b64encode(self.file).decode())
            if not loaded["delegated"]:
                lacks("the delegate leaves a node to LiteRT's own kernels")
        except xc.Refusal:
            self.node.close()
            raise
        self.output_shapes: Shapes = {name: tuple(shape) for name, shape in loaded["shapes"].items()}

    def on_resize(self, inputs: Shapes) -> Shapes:
        if any(inputs[value.name] != value.shape for value in self.subgraph.inputs):
            lacks("LiteRT.js cannot resize an input")
        if any(0 in shape for shape in (*inputs.values(), *self.output_shapes.values())):
            lacks("LiteRT.js has no empty inputs or outputs")
        return self.output_shapes

    def on_run(self, inputs: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        encoded = {name: b64encode(array.tobytes()).decode() for name, array in inputs.items()}
        outputs = {}
        for name, text in self.node.ask("run", inputs=encoded)["outputs"].items():
            dtype = self.subgraph.values[name].datatype.storage
            outputs[name] = np.frombuffer(b64decode(text), dtype).reshape(self.output_shapes[name])
        return outputs

    def on_close(self) -> None:
        self.node.close()
