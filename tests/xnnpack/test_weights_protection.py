"""A real build, with a stray access to the caller's weights put in front of it."""

import subprocess
from pathlib import Path

import numpy as np

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.isolation.starting import start_worker

WRAPPER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
int xnn_define_tensor_value(void* g, int type, size_t rank, size_t* dims, volatile float* w, int id, int flags,
                            void* out) {
  if (w && w[0] == 1001) w[0] = w[0];
  if (w && w[0] == 1002) w[-1] = 0;
  if (w && w[0] == 1003) (void)w[-1];
  if (w && w[0] == 1004) (void)w[1 + 4 + 16];
  if (w && w[0] == 1005) (void)w[1 + 3];
  __typeof__(&xnn_define_tensor_value) real = dlsym(RTLD_NEXT, "xnn_define_tensor_value");
  return real(g, type, rank, dims, w, id, flags, out);
}
"""


def test_each_stray_access_has_its_kind(library, tmp_path):
    real = Path(library).resolve()
    linking = ["-Wl,--no-as-needed", real, f"-Wl,-rpath,{real.parent}"]
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", tmp_path / "wrapper.so", *linking],
        input=WRAPPER,
        text=True,
        check=True,
    )
    kinds = []
    with start_worker(Backend("xnnpack", str(tmp_path / "wrapper.so"))) as worker:
        for weight in range(1001, 1006):
            graph = xc.Subgraph()
            graph.output("y", graph.fully_connected(graph.input("x", "fp32", [1]), graph.constant([[float(weight)]])))
            incident = worker.run(xc.Case(graph, [xc.Step({"x": np.float32([1])})])).incident
            kinds.append(incident and incident.kind)
    assert kinds == ["input_modified", "overrun", "overread", "overread", None]
