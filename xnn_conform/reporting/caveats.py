"""What reports say of why a finding's class is `edge`, as plain text."""

from ..findings import FaultClass, Form
from ..graph.case_reader import parse_case
from ..judge import CAVEAT_SOURCES, Caveat, caveats_of

#: Each completes "its case has ...".
CAVEAT_WORDS = {
    Caveat.deprecated_flag: "a deprecated flag",
    Caveat.deprecated_operator: "a deprecated operator",
    Caveat.asserted_scale_ratio: "a ratio of scales that XNNPACK asserts against",
    Caveat.asserted_equal_quantization: "a change of quantization that XNNPACK asserts against",
    Caveat.untested_domain: "a number outside the range on which XNNPACK tests the operator",
    Caveat.untested_number: "a NaN, a subnormal or INT_MIN, which XNNPACK does not test",
    Caveat.extreme_number: "an extreme number or scale",
    Caveat.least_weight_code: "a weight of -128, which XNNPACK does not test",
    Caveat.transposed_4bit_filter: "a transposed filter of 4 or 2 bits, which XNNPACK does not test",
    Caveat.unaligned_2bit_filter: "a 2-bit filter whose rows do not fill their bytes",
    Caveat.padded_unpooling: "an unpooling with padding, which XNNPACK does not test",
    Caveat.reused_subgraph: "two runtimes that are made from one subgraph",
    Caveat.excess_padding: "padding as wide as its window, which XNNPACK does not test",
    Caveat.inconsistent_sums: "a sum that XNNPACK's kernels add up in different orders",
    Caveat.global_pooling_rank: "a global pooling whose input changes its rank",
    Caveat.invalid_declared_rank: "a declared rank that its operator does not take",
    Caveat.runtime_after_hard_finalization: "a runtime that is made after its weights cache was hard-finalized",
}


def caveat_lines(finding: Form) -> list[str]:
    """Says why its class is edge, with the lines of XNNPACK that exclude the case, so that a reader can check."""
    if finding.fault_class is not FaultClass.edge:
        return []
    try:
        case = parse_case(finding.case_text)
    except ValueError:  # It may come from a newer version.
        return []
    found = frozenset[Caveat]().union(*map(caveats_of, (*case.earlier, case)))
    reasons = ", and ".join(f"{CAVEAT_WORDS[one]} ({CAVEAT_SOURCES[one]})" for one in Caveat if one in found)
    commit = "" if found == {Caveat.extreme_number} else " The files are those of XNNPACK's commit 75db3c0."
    return [f"Its class is edge because its case has {reasons}.{commit}"] if found else []
