<?xml version="1.0" encoding="utf-8"?>
<testsuites name="xnn-conform" tests="6" failures="2" errors="0" time="0.771">
  <testsuite name="xnnpack 2026 0e41e64d avx2" tests="6" failures="2" errors="0" skipped="0" time="0.771">
    <testcase classname="xnnpack 2026 0e41e64d avx2" name="clamp.fp16" time="0.064" />
    <testcase classname="xnnpack 2026 0e41e64d avx2" name="clamp.int32" time="0.128">
      <failure message="The output 'y0' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">bug: clamp(1) gives -2147483648 instead of 1 in int32 (xnnpack 2026 0e41e64d avx2)
    The output 'y0' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    It is probably int32_clamp_unbounded on xnn-conform's list of XNNPACK's faults.
    An int32 clamp without an upper bound, or maximum with a static scalar, gives INT_MIN everywhere.
    xnn-conform replay findings/clamp-wrong_result-375664de.json --backend xnnpack --library libXNNPACK.so --isa avx2</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d avx2" name="approxgelu.fp16" time="0.372">
      <failure message="The output 'y0' has -0.01056671143 at [] where -0 is right; 1 of 1 elements are out of bounds.">bug: approxgelu(-20) gives -0.0106 instead of -0 in fp16 (xnnpack 2026 0e41e64d avx2)
    The output 'y0' has -0.01056671143 at [] where -0 is right; 1 of 1 elements are out of bounds.
    It is probably approxgelu_fp16_negative on xnn-conform's list of XNNPACK's faults. fp16 approxgelu gives about x /
      1900 for negative x, where 0 is right: -0.034 for -64. XNNPACK tests it only down to -10.
    Also: approxgelu(-50) gives -0.0264 instead of -0 in fp16
    Also: approxgelu(-69) gives -0.0364 instead of -0 in fp16
    Also: approxgelu(-26) gives -0.0137 instead of -0 in fp16
    Also: approxgelu(-32752) gives -17.3 instead of -0 in fp16
    xnn-conform replay findings/approxgelu-wrong_result-238bf401.json --backend xnnpack --library libXNNPACK.so --isa avx2</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d avx2" name="approxgelu.int32" time="0.024" />
    <testcase classname="xnnpack 2026 0e41e64d avx2" name="graphs" time="0.091" />
    <testcase classname="xnnpack 2026 0e41e64d avx2" name="invalid" time="0.092" />
    <system-out>Deviation, not a finding: in fp16, clamp(nan) gives -5, not nan
Deviation, not a finding: in fp16, clamp(nan) gives 0, not nan</system-out>
  </testsuite>
</testsuites>
