from xnn_conform.results import load_results


def test_a_build_with_faults_has_no_regression_against_itself(command, tmp_path, checker_2026):
    library = checker_2026.backend.library
    ops = [word for op in ("clamp", "max_pooling_2d", "static_broadcast", "pow", "copy") for word in ("--op", op)]
    done = command("run", "--library", library, "--against", library, "--seed", 2, *ops)
    assert done.returncode == 0, done.stdout
    tallies = load_results(tmp_path / "xnn-conform-out").tallies
    assert any(tally.reason == "it fails on the reference too" for tally in tallies)
    assert sum(tally.timed for tally in tallies) > 20
