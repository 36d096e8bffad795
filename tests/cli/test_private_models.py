"""Nothing that is made to be shared holds a model's names or numbers."""

import json
import signal
import time

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import write
from xnn_conform.shrinking.tensors import arrays_of

RANDOM = np.random.default_rng(7)
WEIGHTS, INPUT = RANDOM.uniform(-1, 1, (16, 16)).astype(np.float32), RANDOM.uniform(-1, 1, (3, 16)).astype(np.float32)
#: The one on which the backend OneWeight goes wrong.
WEIGHTS[3, 5] = FATEFUL = np.float32(0.7182817)
WORDS = {
    "model": ["model", "model.onnx", "--input", "x.npy", "--write-known", "out/known.toml"],
    "run": [
        "run",
        "--model",
        "model.onnx",
        "--examples",
        2,
        "--jobs",
        1,
        "--seed",
        1,
        "--write-known",
        "out/known.toml",
    ],
    "bench": ["bench", "model.onnx", "--threads", 1, "--time", 0.01],
}


@pytest.fixture
def examine(command, tmp_path, faulty_backends):
    """Runs one of the commands on a model in which every name has the word "secret"."""
    text = """(float[3, 16] secret_x) => (float[3, 16] secret_y) {
        secret_a = MatMul(secret_x, secret_w) secret_b = Tanh(secret_a) secret_y = Erf(secret_b) }"""
    write(tmp_path, text, secret_w=WEIGHTS)
    np.save(tmp_path / "x.npy", INPUT)
    return lambda name, backend, *more, **options: command(
        *WORDS[name], "--backend", backend, "--out", "out", *more, **options
    )


def real_numbers(case):
    arrays = [array for one in (case, *case.earlier) for _, _, array in arrays_of(one)]
    return {number for array in arrays for number in np.intersect1d(array, [*WEIGHTS.flat, *INPUT.flat])}


def shared_forms(folder, printed):
    """Checks all but the private files, and gives the forms of results.json."""
    shared = [path for path in folder.rglob("*.*") if path.is_file() and not path.name.endswith(".private.json")]
    texts = {path.name: path.read_text() for path in shared}
    assert {"results.json", "report.md", "report.html", "junit.xml"} <= texts.keys()
    texts["the terminal's finding"] = printed[printed.index("bug: ") :].partition("xnn-conform replay")[0]
    digits = [f"{abs(number):.8f}"[:8] for number in (*WEIGHTS.flat, *INPUT.flat)]
    results = json.loads(texts["results.json"])
    texts["results.json"] = json.dumps([results["findings"], [run | {"differences": 0} for run in results["models"]]])
    for name, text in texts.items():
        assert "secret" not in text, name
        assert not any(one in text for one in digits), name
    forms = [form for finding in results["findings"] for form in finding["variants"]]
    (stored := folder.parent / "stored.json").write_text(forms[0]["case_text"])
    for path in [stored, *(path for path in shared if path.suffix == ".json" and path.name != "results.json")]:
        assert not real_numbers(xc.load_case(path)), path
    return forms


def check_private_file(folder, form):
    path = folder / "findings" / f"{form['id']}.private.json"
    assert xc.load_case(path).note.startswith("PRIVATE") and real_numbers(xc.load_case(path))
    for name in (f"findings/{form['id']}.md", "report.md", "report.html"):
        assert f"{form['id']}.private.json" in (folder / name).read_text().replace("\\", "")
    assert "stand-ins" in xc.load_case(folder / "findings" / f"{form['id']}.json").note
    return path


@pytest.mark.parametrize("name", WORDS)
def test_a_fault_that_any_numbers_show_gets_stand_ins(examine, command, tmp_path, name):
    result = examine(name, "WrongLayer")
    form, *_ = shared_forms(tmp_path / "out", result.stdout)
    assert result.returncode == 1 and "secret" not in result.stderr and not list(tmp_path.rglob("*.private.json"))
    assert command("replay", f"out/findings/{form['id']}.json", "--backend", "WrongLayer").returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", WORDS)
def test_a_fault_that_needs_a_real_weight_has_it_in_one_private_file(examine, command, tmp_path, name):
    result = examine(name, "OneWeight")
    form, *_ = shared_forms(tmp_path / "out", result.stdout)
    private = check_private_file(tmp_path / "out", form)
    assert FATEFUL in real_numbers(xc.load_case(private))
    assert command("replay", private, "--backend", "OneWeight").returncode == 1
    assert command("replay", f"out/findings/{form['id']}.json", "--backend", "OneWeight").stdout.startswith("SKIP")


@pytest.mark.slow
def test_a_fault_that_showed_once_is_private(examine, tmp_path):
    (form,) = shared_forms(tmp_path / "out", examine("model", "WrongLayerOnce").stdout)
    assert form["intermittent"]["shown"] == 1
    check_private_file(tmp_path / "out", form)


@pytest.mark.slow
def test_a_fault_is_private_after_ctrl_c(examine, tmp_path):
    process = examine("model", "WrongLayerThenAsleep", wait=False)
    while not (tmp_path / "asleep").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    (form,) = shared_forms(tmp_path / "out", process.communicate()[0])
    check_private_file(tmp_path / "out", form)


@pytest.mark.slow
def test_only_the_terminal_names_an_expected_output(examine, tmp_path):
    np.save(tmp_path / "y.npy", np.zeros((3, 16), np.float32))
    result = examine("model", "WrongLayer", "--expected", "y.npy")
    assert "rounding does not explain 'secret_y'" in result.stdout.splitlines()[-1]
    shared_forms(tmp_path / "out", result.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["WrongLayer", "OneWeight"])
def test_known_failures_and_baselines_excuse_a_models_faults(examine, command, tmp_path, backend):
    def verdict(backend, *options):
        result = command("model", "model.onnx", "--input", "x.npy", "--backend", backend, *options)
        return result.returncode, result.stdout

    assert "Added 1 known failures" in examine("model", backend).stdout
    code, printed = verdict(backend, "--known", "out/known.toml")
    assert code == 0 and "every finding is a known failure" in printed
    code, printed = verdict(backend, "--baseline", "out")
    assert code == 0 and "the baseline has every finding too" in printed
    assert verdict("FailsInvoke", "--known", "out/known.toml")[0] == 1
    code, printed = verdict("golden", "--known", "out/known.toml")
    # A case with stand-ins passes on the faulty backend too, so it cannot show a fix.
    assert (code, "no longer fails" in printed) == (0, backend == "WrongLayer")
