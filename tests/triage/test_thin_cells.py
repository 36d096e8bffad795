"""Unsupported cases test nothing."""


def test_more_cases_are_drawn_until_enough_are_judged(run, given, chain):
    taken, refused = chain("negate", shapes=[(2, 2)]), chain("negate", shapes=[(2,)])
    (cell,) = run("Choosy", given(refused, refused, taken, examples=5)).cells
    assert (cell.counts, cell.thin) == ({"unsupported": 10, "pass": 5}, False)


def test_a_cell_is_thin_if_too_few_can_be_found(run, given, chain):
    taken, refused = chain("negate", shapes=[(2, 2)]), chain("negate", shapes=[(2,)])
    (cell,) = run("Choosy", given(taken, *[refused] * 99, examples=3)).cells
    assert (cell.verdict, cell.judged, cell.wanted, cell.thin) == ("pass", 1, 3, True)
    (cell,) = run("Choosy", given(refused, examples=8)).cells
    assert (cell.verdict, cell.examples, cell.thin) == ("unsupported", 8, False)
