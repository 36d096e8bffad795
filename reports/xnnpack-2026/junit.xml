<?xml version="1.0" encoding="utf-8"?>
<testsuites name="xnn-conform" tests="494" failures="105" errors="0" skipped="74" time="2318.697">
  <testsuite name="xnnpack 2026 0e41e64d" tests="494" failures="105" errors="0" skipped="74" time="2318.697">
    <testcase classname="xnnpack 2026 0e41e64d" name="add.fp32" time="0.602" />
    <testcase classname="xnnpack 2026 0e41e64d" name="add.fp16" time="0.413" />
    <testcase classname="xnnpack 2026 0e41e64d" name="add.bf16" time="0.737" />
    <testcase classname="xnnpack 2026 0e41e64d" name="add.int32" time="0.880">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="add.qint8" time="1.296">
      <failure message="The output 't2' has the shape [], not [1].">Wrong shape in minimum on xnnpack 2026 0e41e64d
    The output 't2' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-77be44e4.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="add.quint8" time="0.128" />
    <testcase classname="xnnpack 2026 0e41e64d" name="subtract.fp32" time="0.528" />
    <testcase classname="xnnpack 2026 0e41e64d" name="subtract.fp16" time="0.452" />
    <testcase classname="xnnpack 2026 0e41e64d" name="subtract.bf16" time="0.687" />
    <testcase classname="xnnpack 2026 0e41e64d" name="subtract.int32" time="0.744">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="subtract.qint8" time="0.826" />
    <testcase classname="xnnpack 2026 0e41e64d" name="subtract.quint8" time="0.469" />
    <testcase classname="xnnpack 2026 0e41e64d" name="multiply.fp32" time="1.149" />
    <testcase classname="xnnpack 2026 0e41e64d" name="multiply.fp16" time="0.091" />
    <testcase classname="xnnpack 2026 0e41e64d" name="multiply.bf16" time="0.386" />
    <testcase classname="xnnpack 2026 0e41e64d" name="multiply.int32" time="1.088">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="multiply.qint8" time="0.972" />
    <testcase classname="xnnpack 2026 0e41e64d" name="multiply.quint8" time="0.603" />
    <testcase classname="xnnpack 2026 0e41e64d" name="divide.fp32" time="1.029" />
    <testcase classname="xnnpack 2026 0e41e64d" name="divide.fp16" time="0.410" />
    <testcase classname="xnnpack 2026 0e41e64d" name="divide.bf16" time="0.458" />
    <testcase classname="xnnpack 2026 0e41e64d" name="divide.int32" time="1.638">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend died of SIGFPE (in invoke, at step 0).">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Crash in divide on xnnpack 2026 0e41e64d
    The backend died of SIGFPE (in invoke, at step 0).
    xnn-conform replay findings/divide-crash-0e6fa6f2.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="divide.qint8" time="0.453" />
    <testcase classname="xnnpack 2026 0e41e64d" name="divide.quint8" time="0.796" />
    <testcase classname="xnnpack 2026 0e41e64d" name="maximum.fp32" time="1.185">
      <failure message="The output 't0' has the shape [], not [1].">Wrong shape in minimum on xnnpack 2026 0e41e64d (needs history)
    The output 't0' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-a593ee79.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="maximum.fp16" time="0.929">
      <failure message="The output 't0' has the shape [], not [1].">Wrong shape in minimum on xnnpack 2026 0e41e64d (needs history)
    The output 't0' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-a593ee79.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="maximum.bf16" time="0.554" />
    <testcase classname="xnnpack 2026 0e41e64d" name="maximum.int32" time="1.240">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Wrong result in maximum on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/maximum-wrong_result-86007abc.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="maximum.qint8" time="0.828" />
    <testcase classname="xnnpack 2026 0e41e64d" name="maximum.quint8" time="0.954" />
    <testcase classname="xnnpack 2026 0e41e64d" name="minimum.fp32" time="0.442" />
    <testcase classname="xnnpack 2026 0e41e64d" name="minimum.fp16" time="0.451" />
    <testcase classname="xnnpack 2026 0e41e64d" name="minimum.bf16" time="0.439" />
    <testcase classname="xnnpack 2026 0e41e64d" name="minimum.int32" time="0.963">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Wrong result in maximum on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/maximum-wrong_result-86007abc.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="minimum.qint8" time="1.118">
      <failure message="The output 't2' has the shape [], not [1].">Wrong shape in minimum on xnnpack 2026 0e41e64d
    The output 't2' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-77be44e4.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="minimum.quint8" time="0.438" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copysign.fp32" time="0.091" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copysign.fp16" time="0.883" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copysign.bf16" time="0.105" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copysign.int32" time="0.164">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="copysign.qint8" time="0.140" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copysign.quint8" time="0.108" />
    <testcase classname="xnnpack 2026 0e41e64d" name="squared_difference.fp32" time="0.670" />
    <testcase classname="xnnpack 2026 0e41e64d" name="squared_difference.fp16" time="0.096" />
    <testcase classname="xnnpack 2026 0e41e64d" name="squared_difference.bf16" time="0.511" />
    <testcase classname="xnnpack 2026 0e41e64d" name="squared_difference.int32" time="0.075">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="squared_difference.qint8" time="0.176" />
    <testcase classname="xnnpack 2026 0e41e64d" name="squared_difference.quint8" time="1.184" />
    <testcase classname="xnnpack 2026 0e41e64d" name="prelu.fp32" time="1.221" />
    <testcase classname="xnnpack 2026 0e41e64d" name="prelu.fp16" time="1.179" />
    <testcase classname="xnnpack 2026 0e41e64d" name="prelu.bf16" time="0.918" />
    <testcase classname="xnnpack 2026 0e41e64d" name="prelu.int32" time="0.081">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="prelu.qint8" time="1.308" />
    <testcase classname="xnnpack 2026 0e41e64d" name="prelu.quint8" time="0.874" />
    <testcase classname="xnnpack 2026 0e41e64d" name="modulus.fp32" time="0.463" />
    <testcase classname="xnnpack 2026 0e41e64d" name="modulus.fp16" time="0.625" />
    <testcase classname="xnnpack 2026 0e41e64d" name="modulus.bf16" time="0.679" />
    <testcase classname="xnnpack 2026 0e41e64d" name="modulus.int32" time="3.294">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend died of SIGFPE (in invoke, at step 0).">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Crash in modulus on xnnpack 2026 0e41e64d
    The backend died of SIGFPE (in invoke, at step 0).
    xnn-conform replay findings/modulus-crash-171ac617.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="modulus.qint8" time="0.657" />
    <testcase classname="xnnpack 2026 0e41e64d" name="modulus.quint8" time="0.682" />
    <testcase classname="xnnpack 2026 0e41e64d" name="atan2.fp32" time="1.046">
      <failure message="The output 'y0' has nan at [] where 0.78515625 is right; 1 of 1 elements are out of bounds.">Wrong result in atan2 on xnnpack 2026 0e41e64d
    The output 'y0' has nan at [] where 0.78515625 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-wrong_result-acfc7026.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="atan2.fp16" time="0.689" />
    <testcase classname="xnnpack 2026 0e41e64d" name="atan2.bf16" time="1.263">
      <failure message="The output 'y0' has nan at [] where 0.78515625 is right; 1 of 1 elements are out of bounds.">Wrong result in atan2 on xnnpack 2026 0e41e64d
    The output 'y0' has nan at [] where 0.78515625 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-wrong_result-acfc7026.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="atan2.int32" time="0.036" />
    <testcase classname="xnnpack 2026 0e41e64d" name="atan2.qint8" time="0.676" />
    <testcase classname="xnnpack 2026 0e41e64d" name="atan2.quint8" time="1.166">
      <failure message="The output 't2' has the shape [], not [1].">Wrong shape in minimum on xnnpack 2026 0e41e64d
    The output 't2' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-77be44e4.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pow.fp32" time="0.119" />
    <testcase classname="xnnpack 2026 0e41e64d" name="pow.fp16" time="1.209" />
    <testcase classname="xnnpack 2026 0e41e64d" name="pow.bf16" time="0.673" />
    <testcase classname="xnnpack 2026 0e41e64d" name="pow.int32" time="14.087">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend did not return (in invoke, at step 0).">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Hang in pow on xnnpack 2026 0e41e64d
    The backend did not return (in invoke, at step 0).
    xnn-conform replay findings/pow-hang-047b08d6.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pow.qint8" time="0.546" />
    <testcase classname="xnnpack 2026 0e41e64d" name="pow.quint8" time="0.540" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_and.fp32" time="0.056" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_and.fp16" time="0.820">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_and.bf16" time="0.346">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_and.int32" time="0.097" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_and.qint8" time="0.038" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_and.quint8" time="0.042" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_or.fp32" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_or.fp16" time="0.431">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_or.bf16" time="0.243">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_or.int32" time="0.431">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_or.qint8" time="0.041" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_or.quint8" time="0.041" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_xor.fp32" time="0.042" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_xor.fp16" time="0.257">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_xor.bf16" time="0.214">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_xor.int32" time="0.464">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_xor.qint8" time="0.042" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_xor.quint8" time="0.041" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_left.fp32" time="0.040" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_left.fp16" time="0.687">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_left.bf16" time="0.467">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_left.int32" time="0.892">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_left.qint8" time="0.051" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_left.quint8" time="0.042" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_logical.fp32" time="0.040" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_logical.fp16" time="0.044" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_logical.bf16" time="0.574">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_logical.int32" time="0.765" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_logical.qint8" time="0.063" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_logical.quint8" time="0.041" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_arithmetic.fp32" time="0.097" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_arithmetic.fp16" time="0.599">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_arithmetic.bf16" time="0.505">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_arithmetic.int32" time="0.618">
      <failure message="The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_arithmetic.qint8" time="0.042" />
    <testcase classname="xnnpack 2026 0e41e64d" name="shift_right_arithmetic.quint8" time="0.043" />
    <testcase classname="xnnpack 2026 0e41e64d" name="convert.fp32" time="0.734" />
    <testcase classname="xnnpack 2026 0e41e64d" name="convert.fp16" time="2.035">
      <failure message="The output 'y0' has 127 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in convert on xnnpack 2026 0e41e64d
    The output 'y0' has 127 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-wrong_result-f79cec62.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convert.bf16" time="1.335" />
    <testcase classname="xnnpack 2026 0e41e64d" name="convert.int32" time="2.431">
      <failure message="The output 'y0' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in convert, fully_connected on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-fully_connected-wrong_result-f719164e.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convert.qint8" time="0.731">
      <failure message="The output 'y0' has 0 at [] where 164 is right; 1 of 1 elements are out of bounds.">Wrong result in convert on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [] where 164 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-wrong_result-3c85de91.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convert.quint8" time="1.415">
      <failure message="The output 'y0' has 0 at [] where 164 is right; 1 of 1 elements are out of bounds.">Wrong result in convert on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [] where 164 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-wrong_result-3c85de91.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="clamp.fp32" time="0.845" />
    <testcase classname="xnnpack 2026 0e41e64d" name="clamp.fp16" time="0.477" />
    <testcase classname="xnnpack 2026 0e41e64d" name="clamp.bf16" time="0.375" />
    <testcase classname="xnnpack 2026 0e41e64d" name="clamp.int32" time="1.546">
      <failure message="The output 't2' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in clamp on xnnpack 2026 0e41e64d
    The output 't2' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-wrong_result-e0a95ee8.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="clamp.qint8" time="0.676" />
    <testcase classname="xnnpack 2026 0e41e64d" name="clamp.quint8" time="1.682" />
    <testcase classname="xnnpack 2026 0e41e64d" name="abs.fp32" time="0.557" />
    <testcase classname="xnnpack 2026 0e41e64d" name="abs.fp16" time="0.461" />
    <testcase classname="xnnpack 2026 0e41e64d" name="abs.bf16" time="0.855" />
    <testcase classname="xnnpack 2026 0e41e64d" name="abs.int32" time="0.515" />
    <testcase classname="xnnpack 2026 0e41e64d" name="abs.qint8" time="0.543" />
    <testcase classname="xnnpack 2026 0e41e64d" name="abs.quint8" time="0.733" />
    <testcase classname="xnnpack 2026 0e41e64d" name="negate.fp32" time="1.025" />
    <testcase classname="xnnpack 2026 0e41e64d" name="negate.fp16" time="0.390" />
    <testcase classname="xnnpack 2026 0e41e64d" name="negate.bf16" time="0.091" />
    <testcase classname="xnnpack 2026 0e41e64d" name="negate.int32" time="0.908" />
    <testcase classname="xnnpack 2026 0e41e64d" name="negate.qint8" time="1.034" />
    <testcase classname="xnnpack 2026 0e41e64d" name="negate.quint8" time="0.544" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sign.fp32" time="0.526" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sign.fp16" time="0.413" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sign.bf16" time="0.829" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sign.int32" time="0.160" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sign.qint8" time="0.423" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sign.quint8" time="1.247" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square.fp32" time="0.543" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square.fp16" time="0.834" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square.bf16" time="0.362" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square.int32" time="0.719" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square.qint8" time="0.371" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square.quint8" time="0.424" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bankers_rounding.fp32" time="0.367" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bankers_rounding.fp16" time="0.564" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bankers_rounding.bf16" time="0.749" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bankers_rounding.int32" time="0.110">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="bankers_rounding.qint8" time="0.454" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bankers_rounding.quint8" time="0.084" />
    <testcase classname="xnnpack 2026 0e41e64d" name="ceiling.fp32" time="0.085" />
    <testcase classname="xnnpack 2026 0e41e64d" name="ceiling.fp16" time="0.105" />
    <testcase classname="xnnpack 2026 0e41e64d" name="ceiling.bf16" time="0.806" />
    <testcase classname="xnnpack 2026 0e41e64d" name="ceiling.int32" time="0.075">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="ceiling.qint8" time="0.926" />
    <testcase classname="xnnpack 2026 0e41e64d" name="ceiling.quint8" time="0.634" />
    <testcase classname="xnnpack 2026 0e41e64d" name="floor.fp32" time="0.693" />
    <testcase classname="xnnpack 2026 0e41e64d" name="floor.fp16" time="0.320" />
    <testcase classname="xnnpack 2026 0e41e64d" name="floor.bf16" time="0.076" />
    <testcase classname="xnnpack 2026 0e41e64d" name="floor.int32" time="0.062">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="floor.qint8" time="0.728" />
    <testcase classname="xnnpack 2026 0e41e64d" name="floor.quint8" time="0.835" />
    <testcase classname="xnnpack 2026 0e41e64d" name="elu.fp32" time="0.398" />
    <testcase classname="xnnpack 2026 0e41e64d" name="elu.fp16" time="0.366" />
    <testcase classname="xnnpack 2026 0e41e64d" name="elu.bf16" time="0.445" />
    <testcase classname="xnnpack 2026 0e41e64d" name="elu.int32" time="0.034" />
    <testcase classname="xnnpack 2026 0e41e64d" name="elu.qint8" time="0.844" />
    <testcase classname="xnnpack 2026 0e41e64d" name="elu.quint8" time="0.420" />
    <testcase classname="xnnpack 2026 0e41e64d" name="leaky_relu.fp32" time="0.104" />
    <testcase classname="xnnpack 2026 0e41e64d" name="leaky_relu.fp16" time="0.873" />
    <testcase classname="xnnpack 2026 0e41e64d" name="leaky_relu.bf16" time="1.384" />
    <testcase classname="xnnpack 2026 0e41e64d" name="leaky_relu.int32" time="0.037" />
    <testcase classname="xnnpack 2026 0e41e64d" name="leaky_relu.qint8" time="0.579" />
    <testcase classname="xnnpack 2026 0e41e64d" name="leaky_relu.quint8" time="0.694">
      <failure message="The output 'y0' has 0 at [] where 255 is right; 1 of 1 elements are out of bounds.">Wrong result in leaky_relu on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [] where 255 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/leaky_relu-wrong_result-ae287b8f.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="gelu.fp32" time="0.758" />
    <testcase classname="xnnpack 2026 0e41e64d" name="gelu.fp16" time="0.700" />
    <testcase classname="xnnpack 2026 0e41e64d" name="gelu.bf16" time="0.808" />
    <testcase classname="xnnpack 2026 0e41e64d" name="gelu.int32" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="gelu.qint8" time="0.513" />
    <testcase classname="xnnpack 2026 0e41e64d" name="gelu.quint8" time="0.145" />
    <testcase classname="xnnpack 2026 0e41e64d" name="approxgelu.fp32" time="0.143" />
    <testcase classname="xnnpack 2026 0e41e64d" name="approxgelu.fp16" time="3.517">
      <failure message="The output 'y0' has -35.375 at [] where -0 is right; 1 of 1 elements are out of bounds.">Wrong result in approxgelu on xnnpack 2026 0e41e64d
    The output 'y0' has -35.375 at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/approxgelu-wrong_result-dc1e0432.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="approxgelu.bf16" time="0.876" />
    <testcase classname="xnnpack 2026 0e41e64d" name="approxgelu.int32" time="0.033" />
    <testcase classname="xnnpack 2026 0e41e64d" name="approxgelu.qint8" time="1.442" />
    <testcase classname="xnnpack 2026 0e41e64d" name="approxgelu.quint8" time="1.111" />
    <testcase classname="xnnpack 2026 0e41e64d" name="hardswish.fp32" time="0.472" />
    <testcase classname="xnnpack 2026 0e41e64d" name="hardswish.fp16" time="0.402" />
    <testcase classname="xnnpack 2026 0e41e64d" name="hardswish.bf16" time="0.969" />
    <testcase classname="xnnpack 2026 0e41e64d" name="hardswish.int32" time="0.053" />
    <testcase classname="xnnpack 2026 0e41e64d" name="hardswish.qint8" time="0.671" />
    <testcase classname="xnnpack 2026 0e41e64d" name="hardswish.quint8" time="0.429" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sigmoid.fp32" time="0.513">
      <failure message="The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in sigmoid on xnnpack 2026 0e41e64d
    The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sigmoid-wrong_result-2674e747.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="sigmoid.fp16" time="0.715" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sigmoid.bf16" time="0.557">
      <failure message="The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in sigmoid on xnnpack 2026 0e41e64d
    The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sigmoid-wrong_result-2674e747.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="sigmoid.int32" time="0.031" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sigmoid.qint8" time="1.184" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sigmoid.quint8" time="0.972" />
    <testcase classname="xnnpack 2026 0e41e64d" name="tanh.fp32" time="0.347" />
    <testcase classname="xnnpack 2026 0e41e64d" name="tanh.fp16" time="0.887" />
    <testcase classname="xnnpack 2026 0e41e64d" name="tanh.bf16" time="0.404" />
    <testcase classname="xnnpack 2026 0e41e64d" name="tanh.int32" time="0.045" />
    <testcase classname="xnnpack 2026 0e41e64d" name="tanh.qint8" time="0.732" />
    <testcase classname="xnnpack 2026 0e41e64d" name="tanh.quint8" time="0.107" />
    <testcase classname="xnnpack 2026 0e41e64d" name="exp.fp32" time="0.798">
      <failure message="The output 'y0' has inf at [] where 3.16144109e+38 is right; 1 of 1 elements are out of bounds.">Wrong result in exp on xnnpack 2026 0e41e64d
    The output 'y0' has inf at [] where 3.16144109e+38 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/exp-wrong_result-248a6a9d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="exp.fp16" time="0.400" />
    <testcase classname="xnnpack 2026 0e41e64d" name="exp.bf16" time="0.887" />
    <testcase classname="xnnpack 2026 0e41e64d" name="exp.int32" time="0.043" />
    <testcase classname="xnnpack 2026 0e41e64d" name="exp.qint8" time="0.643" />
    <testcase classname="xnnpack 2026 0e41e64d" name="exp.quint8" time="1.026" />
    <testcase classname="xnnpack 2026 0e41e64d" name="log.fp32" time="1.421">
      <failure message="The output 'y0' has inf at [] where 88.5 is right; 1 of 1 elements are out of bounds.">Wrong result in log on xnnpack 2026 0e41e64d
    The output 'y0' has inf at [] where 88.5 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/log-wrong_result-3c461a96.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="log.fp16" time="0.761" />
    <testcase classname="xnnpack 2026 0e41e64d" name="log.bf16" time="0.384">
      <failure message="The output 'y0' has inf at [] where 88.5 is right; 1 of 1 elements are out of bounds.">Wrong result in log on xnnpack 2026 0e41e64d
    The output 'y0' has inf at [] where 88.5 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/log-wrong_result-3c461a96.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="log.int32" time="0.045" />
    <testcase classname="xnnpack 2026 0e41e64d" name="log.qint8" time="0.562" />
    <testcase classname="xnnpack 2026 0e41e64d" name="log.quint8" time="1.233" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square_root.fp32" time="2.017">
      <failure message="The output 'y0' has 2.767011611e+19 at [] where 1.837468648e+19 is right; 1 of 1 elements are out of bounds.">Wrong result in square_root on xnnpack 2026 0e41e64d
    The output 'y0' has 2.767011611e+19 at [] where 1.837468648e+19 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/square_root-wrong_result-440b70a1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="square_root.fp16" time="0.556">
      <failure message="The output 'y0' has nan at [] where -0 is right; 1 of 1 elements are out of bounds.">Wrong result in square_root on xnnpack 2026 0e41e64d
    The output 'y0' has nan at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/square_root-wrong_result-51e8680e.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="square_root.bf16" time="0.380">
      <failure message="The output 'y0' has 2.767011611e+19 at [] where 1.837468648e+19 is right; 1 of 1 elements are out of bounds.">Wrong result in square_root on xnnpack 2026 0e41e64d
    The output 'y0' has 2.767011611e+19 at [] where 1.837468648e+19 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/square_root-wrong_result-440b70a1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="square_root.int32" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square_root.qint8" time="0.394" />
    <testcase classname="xnnpack 2026 0e41e64d" name="square_root.quint8" time="1.046" />
    <testcase classname="xnnpack 2026 0e41e64d" name="reciprocal_square_root.fp32" time="0.328">
      <failure message="The output 'y0' has 1.149958895e-19 at [] where 7.666467598e-20 is right; 1 of 1 elements are out of bounds.">Wrong result in reciprocal_square_root on xnnpack 2026 0e41e64d
    The output 'y0' has 1.149958895e-19 at [] where 7.666467598e-20 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/reciprocal_square_root-wrong_result-5acdf511.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="reciprocal_square_root.fp16" time="0.856" />
    <testcase classname="xnnpack 2026 0e41e64d" name="reciprocal_square_root.bf16" time="0.488" />
    <testcase classname="xnnpack 2026 0e41e64d" name="reciprocal_square_root.int32" time="0.039" />
    <testcase classname="xnnpack 2026 0e41e64d" name="reciprocal_square_root.qint8" time="0.375" />
    <testcase classname="xnnpack 2026 0e41e64d" name="reciprocal_square_root.quint8" time="0.111" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cube_root.fp32" time="3.334">
      <failure message="The output 'y0' has -5.595173542e-16 at [] where 1.119034708e-15 is right; 1 of 1 elements are out of bounds.">Wrong result in cube_root on xnnpack 2026 0e41e64d
    The output 'y0' has -5.595173542e-16 at [] where 1.119034708e-15 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/cube_root-wrong_result-bf76a7d1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="cube_root.fp16" time="0.451" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cube_root.bf16" time="0.300" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cube_root.int32" time="0.038" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cube_root.qint8" time="0.766" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cube_root.quint8" time="0.538" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sine.fp32" time="0.610" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sine.fp16" time="0.629" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sine.bf16" time="0.100" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sine.int32" time="0.044" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sine.qint8" time="0.594" />
    <testcase classname="xnnpack 2026 0e41e64d" name="sine.quint8" time="0.548" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cosine.fp32" time="0.943" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cosine.fp16" time="0.793" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cosine.bf16" time="0.503" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cosine.int32" time="0.047" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cosine.qint8" time="1.351" />
    <testcase classname="xnnpack 2026 0e41e64d" name="cosine.quint8" time="0.637" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_not.fp32" time="0.034" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_not.fp16" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_not.bf16" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_not.int32" time="0.322" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_not.qint8" time="0.034" />
    <testcase classname="xnnpack 2026 0e41e64d" name="bitwise_not.quint8" time="0.036" />
    <testcase classname="xnnpack 2026 0e41e64d" name="popcount.fp32" time="0.029" />
    <testcase classname="xnnpack 2026 0e41e64d" name="popcount.fp16" time="0.032" />
    <testcase classname="xnnpack 2026 0e41e64d" name="popcount.bf16" time="0.033" />
    <testcase classname="xnnpack 2026 0e41e64d" name="popcount.int32" time="0.673" />
    <testcase classname="xnnpack 2026 0e41e64d" name="popcount.qint8" time="0.032" />
    <testcase classname="xnnpack 2026 0e41e64d" name="popcount.quint8" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="count_leading_zeros.fp32" time="0.034" />
    <testcase classname="xnnpack 2026 0e41e64d" name="count_leading_zeros.fp16" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="count_leading_zeros.bf16" time="0.032" />
    <testcase classname="xnnpack 2026 0e41e64d" name="count_leading_zeros.int32" time="0.520" />
    <testcase classname="xnnpack 2026 0e41e64d" name="count_leading_zeros.qint8" time="0.047" />
    <testcase classname="xnnpack 2026 0e41e64d" name="count_leading_zeros.quint8" time="0.040" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum.fp32" time="0.520" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum.fp16" time="1.385">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_sum_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_sum_pooling_1d-heap_corruption-f4e78258.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum.bf16" time="0.076">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum.int32" time="0.074">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum.qint8" time="0.830" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum.quint8" time="0.862" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean.fp32" time="0.755" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean.fp16" time="0.493" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean.bf16" time="0.104">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean.int32" time="0.075">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean.qint8" time="0.094" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean.quint8" time="0.490" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_max.fp32" time="0.874" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_max.fp16" time="0.438" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_max.bf16" time="0.091">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_max))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_max.int32" time="0.082">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_max))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_max.qint8" time="0.713">
      <failure message="The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.">Wrong result in static_min on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_min-wrong_result-7ba1c4cf.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_max.quint8" time="1.896">
      <failure message="The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.">Wrong result in static_min on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_min-wrong_result-7ba1c4cf.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_min.fp32" time="0.731" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_min.fp16" time="0.426" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_min.bf16" time="0.081">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_min))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_min.int32" time="0.073">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_min))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_min.qint8" time="2.001">
      <failure message="The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.">Wrong result in static_min on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_min-wrong_result-7ba1c4cf.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_min.quint8" time="0.855">
      <failure message="The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.">Wrong result in static_min on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_min-wrong_result-7ba1c4cf.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum_squared.fp32" time="2.343">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in invoke, at step 1).">Heap corruption in static_sum_squared on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in invoke, at step 1).
    xnn-conform replay findings/static_sum_squared-heap_corruption-323be020.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum_squared.fp16" time="0.560" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum_squared.bf16" time="0.095">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum_squared.int32" time="0.113">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum_squared.qint8" time="0.142">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_sum_squared.quint8" time="0.108">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean_squared.fp32" time="0.754" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean_squared.fp16" time="1.437" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean_squared.bf16" time="0.077">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean_squared.int32" time="0.121">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean_squared.qint8" time="0.118">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_mean_squared.quint8" time="0.162">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean_squared))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_1d.fp32" time="0.688" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_1d.fp16" time="0.402" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_1d.bf16" time="0.089">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_1d, for node 0 (global_average_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_1d.int32" time="0.093">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_1d, for node 0 (global_average_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_1d.qint8" time="0.126" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_1d.quint8" time="0.588">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-edc3198b.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_2d.fp32" time="0.126" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_2d.fp16" time="0.623" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_2d.bf16" time="0.117">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_2d, for node 0 (global_average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_2d.int32" time="0.087">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_2d, for node 0 (global_average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_2d.qint8" time="1.119" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_average_pooling_2d.quint8" time="0.969">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-edc3198b.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_1d.fp32" time="0.111" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_1d.fp16" time="3.016">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_sum_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_sum_pooling_1d-heap_corruption-f4e78258.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_1d.bf16" time="0.109">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_1d, for node 0 (global_sum_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_1d.int32" time="0.075">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_1d, for node 0 (global_sum_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_1d.qint8" time="1.348">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-edc3198b.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_1d.quint8" time="1.899">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-edc3198b.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_2d.fp32" time="0.588" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_2d.fp16" time="0.406" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_2d.bf16" time="0.075">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_2d, for node 0 (global_sum_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_2d.int32" time="0.081">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_2d, for node 0 (global_sum_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_2d.qint8" time="0.727" />
    <testcase classname="xnnpack 2026 0e41e64d" name="global_sum_pooling_2d.quint8" time="0.948">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-edc3198b.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="copy.fp32" time="0.109" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copy.fp16" time="0.370" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copy.bf16" time="0.376" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copy.int32" time="0.308" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copy.qint8" time="0.317" />
    <testcase classname="xnnpack 2026 0e41e64d" name="copy.quint8" time="0.445" />
    <testcase classname="xnnpack 2026 0e41e64d" name="pack_lh.fp32" time="0.744">
      <failure message="The backend died of SIGSEGV (in reshape, at step 0).">Crash in pack_lh on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in reshape, at step 0).
    xnn-conform replay findings/pack_lh-crash-6d30cacc.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pack_lh.fp16" time="0.317">
      <failure message="The backend died of SIGSEGV (in reshape, at step 0).">Crash in pack_lh on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in reshape, at step 0).
    xnn-conform replay findings/pack_lh-crash-6d30cacc.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pack_lh.bf16" time="0.082">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pack_lh.int32" time="0.069">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pack_lh.qint8" time="0.861">
      <failure message="The backend died of SIGSEGV (in reshape, at step 0).">Crash in pack_lh on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in reshape, at step 0).
    xnn-conform replay findings/pack_lh-crash-6d30cacc.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="pack_lh.quint8" time="0.098">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_reshape.fp32" time="0.648" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_reshape.fp16" time="0.328" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_reshape.bf16" time="0.405" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_reshape.int32" time="0.474" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_reshape.qint8" time="0.123" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_reshape.quint8" time="0.488" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_expand_dims.fp32" time="1.036" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_expand_dims.fp16" time="0.346" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_expand_dims.bf16" time="1.731" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_expand_dims.int32" time="0.095" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_expand_dims.qint8" time="0.746" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_expand_dims.quint8" time="0.475" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fuse_dims.fp32" time="0.094" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fuse_dims.fp16" time="0.297" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fuse_dims.bf16" time="0.334" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fuse_dims.int32" time="1.019" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fuse_dims.qint8" time="0.074" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fuse_dims.quint8" time="0.497" />
    <testcase classname="xnnpack 2026 0e41e64d" name="split_dim.fp32" time="0.387" />
    <testcase classname="xnnpack 2026 0e41e64d" name="split_dim.fp16" time="0.640">
      <failure message="The backend accepts the invalid step 0: node 0 (split_dim): [3] does not fit the 0 elements of axis 0 of 'x0'.">Missing check in split_dim on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 0 (split_dim): [3] does not fit the 0 elements of axis 0 of 'x0'.
    xnn-conform replay findings/split_dim-accepts_invalid-abad446e.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="split_dim.bf16" time="0.092" />
    <testcase classname="xnnpack 2026 0e41e64d" name="split_dim.int32" time="0.896" />
    <testcase classname="xnnpack 2026 0e41e64d" name="split_dim.qint8" time="0.084" />
    <testcase classname="xnnpack 2026 0e41e64d" name="split_dim.quint8" time="1.585" />
    <testcase classname="xnnpack 2026 0e41e64d" name="concatenate.fp32" time="1.161" />
    <testcase classname="xnnpack 2026 0e41e64d" name="concatenate.fp16" time="1.202" />
    <testcase classname="xnnpack 2026 0e41e64d" name="concatenate.bf16" time="0.470" />
    <testcase classname="xnnpack 2026 0e41e64d" name="concatenate.int32" time="0.397" />
    <testcase classname="xnnpack 2026 0e41e64d" name="concatenate.qint8" time="0.147" />
    <testcase classname="xnnpack 2026 0e41e64d" name="concatenate.quint8" time="0.396" />
    <testcase classname="xnnpack 2026 0e41e64d" name="even_split.fp32" time="0.864" />
    <testcase classname="xnnpack 2026 0e41e64d" name="even_split.fp16" time="1.011" />
    <testcase classname="xnnpack 2026 0e41e64d" name="even_split.bf16" time="0.604" />
    <testcase classname="xnnpack 2026 0e41e64d" name="even_split.int32" time="0.555" />
    <testcase classname="xnnpack 2026 0e41e64d" name="even_split.qint8" time="0.125" />
    <testcase classname="xnnpack 2026 0e41e64d" name="even_split.quint8" time="0.764" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_broadcast.fp32" time="0.863" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_broadcast.fp16" time="0.429" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_broadcast.bf16" time="0.347" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_broadcast.int32" time="0.704">
      <failure message="The output 'y1' has the shape [1, 2], not [2, 2].">Wrong shape in static_broadcast on xnnpack 2026 0e41e64d
    The output 'y1' has the shape [1, 2], not [2, 2].
    xnn-conform replay findings/static_broadcast-wrong_shape-6fcdb062.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_broadcast.qint8" time="0.412">
      <failure message="The output 'y1' has the shape [1, 2], not [2, 2].">Wrong shape in static_broadcast on xnnpack 2026 0e41e64d
    The output 'y1' has the shape [1, 2], not [2, 2].
    xnn-conform replay findings/static_broadcast-wrong_shape-6fcdb062.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_broadcast.quint8" time="0.331">
      <failure message="The output 'y1' has the shape [1, 2], not [2, 2].">Wrong shape in static_broadcast on xnnpack 2026 0e41e64d
    The output 'y1' has the shape [1, 2], not [2, 2].
    xnn-conform replay findings/static_broadcast-wrong_shape-6fcdb062.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_slice.fp32" time="0.791" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_slice.fp16" time="0.824" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_slice.bf16" time="0.589" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_slice.int32" time="0.741" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_slice.qint8" time="0.784" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_slice.quint8" time="0.684" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_transpose.fp32" time="0.798" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_transpose.fp16" time="0.626" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_transpose.bf16" time="0.100" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_transpose.int32" time="0.611" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_transpose.qint8" time="0.712" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_transpose.quint8" time="0.404" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_constant_pad.fp32" time="0.112" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_constant_pad.fp16" time="0.099" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_constant_pad.bf16" time="1.208" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_constant_pad.int32" time="0.553">
      <failure message="The output 'y0' has 16256 at [0] where 1 is right; 1 of 2 elements are out of bounds.">Wrong result in static_constant_pad on xnnpack 2026 0e41e64d
    The output 'y0' has 16256 at [0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_constant_pad-wrong_result-9f4f938c.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_constant_pad.qint8" time="0.791" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_constant_pad.quint8" time="0.418" />
    <testcase classname="xnnpack 2026 0e41e64d" name="depth_to_space_2d.fp32" time="0.565">
      <failure message="The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depth_to_space_2d.fp16" time="1.925">
      <failure message="The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depth_to_space_2d.bf16" time="0.170">
      <failure message="The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depth_to_space_2d.int32" time="0.271">
      <failure message="The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depth_to_space_2d.qint8" time="0.172">
      <failure message="The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depth_to_space_2d.quint8" time="0.133">
      <failure message="The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="space_to_depth_2d.fp32" time="1.326">
      <failure message="The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="space_to_depth_2d.fp16" time="1.082">
      <failure message="The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="space_to_depth_2d.bf16" time="0.343">
      <failure message="The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="space_to_depth_2d.int32" time="0.677">
      <failure message="The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="space_to_depth_2d.qint8" time="0.654">
      <failure message="The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="space_to_depth_2d.quint8" time="0.128">
      <failure message="The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convolution_2d.fp32" time="3.597">
      <failure message="The backend died of SIGSEGV (in reshape, at step 1). The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).">Crash in convert, convolution_2d on xnnpack 2026 0e41e64d (needs history)
    The backend died of SIGSEGV (in reshape, at step 1).
    xnn-conform replay findings/convert-convolution_2d-crash-71e85652.json --backend xnnpack

Garbage shape in convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/convolution_2d-garbage_shape-61f4cb7d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convolution_2d.fp16" time="6.588">
      <failure message="The backend died of SIGSEGV (in reshape, at step 1). The output 'y0' has -0.0009055137634 at [0, 1, 0, 0] where -6.037950516e-05 is right; 1 of 2 elements are out of bounds. The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).">Crash in convert, convolution_2d on xnnpack 2026 0e41e64d (needs history)
    The backend died of SIGSEGV (in reshape, at step 1).
    xnn-conform replay findings/convert-convolution_2d-crash-71e85652.json --backend xnnpack

Wrong result in convert, convolution_2d on xnnpack 2026 0e41e64d
    The output 'y0' has -0.0009055137634 at [0, 1, 0, 0] where -6.037950516e-05 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/convert-convolution_2d-wrong_result-e0082490.json --backend xnnpack

Garbage shape in convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/convolution_2d-garbage_shape-61f4cb7d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convolution_2d.bf16" time="0.181">
      <skipped message="unsupported: invalid_parameter (from xnn_define_convolution_2d, for node 0 (convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convolution_2d.int32" time="0.648">
      <skipped message="unsupported: invalid_parameter (from xnn_define_convolution_2d, for node 0 (convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convolution_2d.qint8" time="3.661">
      <failure message="The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).">Garbage shape in convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/convolution_2d-garbage_shape-61f4cb7d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="convolution_2d.quint8" time="3.992">
      <failure message="The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).">Garbage shape in convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/convolution_2d-garbage_shape-61f4cb7d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depthwise_convolution_2d.fp32" time="0.189" />
    <testcase classname="xnnpack 2026 0e41e64d" name="depthwise_convolution_2d.fp16" time="0.937">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0). The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 2 elements are out of bounds.">Garbage shape in depthwise_convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).
    xnn-conform replay findings/depthwise_convolution_2d-garbage_shape-27bea663.json --backend xnnpack

Wrong result in depthwise_convolution_2d on xnnpack 2026 0e41e64d
    The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/depthwise_convolution_2d-wrong_result-98c51e62.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depthwise_convolution_2d.bf16" time="0.608">
      <skipped message="unsupported: invalid_parameter (from xnn_define_depthwise_convolution_2d, for node 0 (depthwise_convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depthwise_convolution_2d.int32" time="0.153">
      <skipped message="unsupported: invalid_parameter (from xnn_define_depthwise_convolution_2d, for node 0 (depthwise_convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depthwise_convolution_2d.qint8" time="2.340">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).">Garbage shape in depthwise_convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).
    xnn-conform replay findings/depthwise_convolution_2d-garbage_shape-27bea663.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="depthwise_convolution_2d.quint8" time="4.667">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).">Garbage shape in depthwise_convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).
    xnn-conform replay findings/depthwise_convolution_2d-garbage_shape-27bea663.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="deconvolution_2d.fp32" time="2.203">
      <failure message="The backend died of SIGSEGV (in reshape, at step 1). The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).">Crash in convert, deconvolution_2d on xnnpack 2026 0e41e64d (needs history)
    The backend died of SIGSEGV (in reshape, at step 1).
    xnn-conform replay findings/convert-deconvolution_2d-crash-7a823855.json --backend xnnpack

Garbage shape in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-garbage_shape-bb58a8d1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="deconvolution_2d.fp16" time="1.518">
      <failure message="The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).">Garbage shape in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-garbage_shape-bb58a8d1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="deconvolution_2d.bf16" time="0.914">
      <skipped message="unsupported: invalid_parameter (from xnn_define_deconvolution_2d, for node 0 (deconvolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="deconvolution_2d.int32" time="0.649">
      <skipped message="unsupported: invalid_parameter (from xnn_define_deconvolution_2d, for node 0 (deconvolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="deconvolution_2d.qint8" time="4.595">
      <failure message="The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).">Garbage shape in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-garbage_shape-bb58a8d1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="deconvolution_2d.quint8" time="1.832">
      <failure message="The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).">Garbage shape in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-garbage_shape-bb58a8d1.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected.fp32" time="3.597">
      <failure message="The output 'y0' has -224.0000153 at [0] where -223.0000153 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in create). The output 'y0' has 0.25 at [0] where 1.125 is right; 1 of 1 elements are out of bounds. The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds.">Wrong result in convert, fully_connected on xnnpack 2026 0e41e64d
    The output 'y0' has -224.0000153 at [0] where -223.0000153 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-fully_connected-wrong_result-dbe6af27.json --backend xnnpack

Crash in fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/fully_connected-crash-facc4c4a.json --backend xnnpack

Wrong result in fully_connected on xnnpack 2026 0e41e64d
    The output 'y0' has 0.25 at [0] where 1.125 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-bdd4a2a0.json --backend xnnpack

Wrong result in fully_connected on xnnpack 2026 0e41e64d
    The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-e9c45d12.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected.fp16" time="2.193">
      <failure message="The output 'y0' has -224.0000153 at [0] where -223.0000153 is right; 1 of 1 elements are out of bounds. The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds.">Wrong result in convert, fully_connected on xnnpack 2026 0e41e64d
    The output 'y0' has -224.0000153 at [0] where -223.0000153 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-fully_connected-wrong_result-dbe6af27.json --backend xnnpack

Wrong result in fully_connected on xnnpack 2026 0e41e64d
    The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-e9c45d12.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected.bf16" time="0.089" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected.int32" time="0.114">
      <skipped message="unsupported: unsupported_parameter (node 0 (fully_connected): this library does not have the flag tensorflow_reshape_2d)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected.qint8" time="2.060" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected.quint8" time="1.493" />
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected_sparse.fp32" time="0.610">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected_sparse.fp16" time="0.251">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in create).">Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected_sparse.bf16" time="0.103">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected_sparse.int32" time="0.080">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected_sparse.qint8" time="0.115">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="fully_connected_sparse.quint8" time="0.165">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="batch_matrix_multiply.fp32" time="0.962" />
    <testcase classname="xnnpack 2026 0e41e64d" name="batch_matrix_multiply.fp16" time="0.869" />
    <testcase classname="xnnpack 2026 0e41e64d" name="batch_matrix_multiply.bf16" time="0.129" />
    <testcase classname="xnnpack 2026 0e41e64d" name="batch_matrix_multiply.int32" time="0.089">
      <skipped message="unsupported: invalid_parameter (from xnn_define_batch_matrix_multiply, for node 0 (batch_matrix_multiply))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="batch_matrix_multiply.qint8" time="0.427" />
    <testcase classname="xnnpack 2026 0e41e64d" name="batch_matrix_multiply.quint8" time="0.088">
      <skipped message="unsupported: invalid_parameter (from xnn_define_batch_matrix_multiply, for node 0 (batch_matrix_multiply))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="average_pooling_2d.fp32" time="5.444">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0). The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.">Garbage shape in average_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/average_pooling_2d-garbage_shape-860713d9.json --backend xnnpack

Wrong result in average_pooling_2d on xnnpack 2026 0e41e64d
    The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-e0edb084.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="average_pooling_2d.fp16" time="3.304">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0). The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.">Garbage shape in average_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/average_pooling_2d-garbage_shape-860713d9.json --backend xnnpack

Wrong result in average_pooling_2d on xnnpack 2026 0e41e64d
    The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-e0edb084.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="average_pooling_2d.bf16" time="0.112">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="average_pooling_2d.int32" time="0.103">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="average_pooling_2d.qint8" time="0.155">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="average_pooling_2d.quint8" time="0.143">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="max_pooling_2d.fp32" time="1.901">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).">Garbage shape in max_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).
    xnn-conform replay findings/max_pooling_2d-garbage_shape-11080627.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="max_pooling_2d.fp16" time="1.395">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).">Garbage shape in max_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).
    xnn-conform replay findings/max_pooling_2d-garbage_shape-11080627.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="max_pooling_2d.bf16" time="0.368">
      <skipped message="unsupported: invalid_parameter (from xnn_define_max_pooling_2d, for node 0 (max_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="max_pooling_2d.int32" time="0.080">
      <skipped message="unsupported: invalid_parameter (from xnn_define_max_pooling_2d, for node 0 (max_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="max_pooling_2d.qint8" time="1.570">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).">Garbage shape in max_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).
    xnn-conform replay findings/max_pooling_2d-garbage_shape-11080627.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="max_pooling_2d.quint8" time="0.243">
      <failure message="The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).">Garbage shape in max_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).
    xnn-conform replay findings/max_pooling_2d-garbage_shape-11080627.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="argmax_pooling_2d.fp32" time="3.691">
      <failure message="The backend died of SIGSEGV (in invoke, at step 0). The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0).">Crash in argmax_pooling_2d on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/argmax_pooling_2d-crash-87bb545c.json --backend xnnpack

Garbage shape in argmax_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/argmax_pooling_2d-garbage_shape-6372f77d.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="argmax_pooling_2d.fp16" time="0.166">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="argmax_pooling_2d.bf16" time="0.142">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="argmax_pooling_2d.int32" time="0.110">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="argmax_pooling_2d.qint8" time="0.570">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="argmax_pooling_2d.quint8" time="0.123">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="unpooling_2d.fp32" time="0.672">
      <failure message="The backend reported the shape [0, 1, 140524212805817, 1] for 'y0' (in reshape, at step 0). In step 1, 'y0' has 1 at [0, 0, 0, 1] where 0 is right; 5 of 6 elements are out of bounds.">Garbage shape in unpooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140524212805817, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/unpooling_2d-garbage_shape-7351472f.json --backend xnnpack

Wrong result in unpooling_2d on xnnpack 2026 0e41e64d (needs history)
    In step 1, 'y0' has 1 at [0, 0, 0, 1] where 0 is right; 5 of 6 elements are out of bounds.
    xnn-conform replay findings/unpooling_2d-wrong_result-efcfb6cb.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="unpooling_2d.fp16" time="0.102">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="unpooling_2d.bf16" time="0.481">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="unpooling_2d.int32" time="0.087">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="unpooling_2d.qint8" time="0.188">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="unpooling_2d.quint8" time="0.157">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_resize_bilinear_2d.fp32" time="1.310" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_resize_bilinear_2d.fp16" time="0.132" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_resize_bilinear_2d.bf16" time="0.075">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_resize_bilinear_2d, for node 0 (static_resize_bilinear_2d))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="static_resize_bilinear_2d.int32" time="0.035" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_resize_bilinear_2d.qint8" time="0.955" />
    <testcase classname="xnnpack 2026 0e41e64d" name="static_resize_bilinear_2d.quint8" time="1.059" />
    <testcase classname="xnnpack 2026 0e41e64d" name="softmax.fp32" time="0.645" />
    <testcase classname="xnnpack 2026 0e41e64d" name="softmax.fp16" time="0.192" />
    <testcase classname="xnnpack 2026 0e41e64d" name="softmax.bf16" time="0.111">
      <skipped message="unsupported: invalid_parameter (from xnn_define_softmax, for node 0 (softmax))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="softmax.int32" time="0.036" />
    <testcase classname="xnnpack 2026 0e41e64d" name="softmax.qint8" time="0.089">
      <skipped message="unsupported: invalid_parameter (from xnn_define_softmax, for node 0 (softmax))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="softmax.quint8" time="0.104">
      <skipped message="unsupported: invalid_parameter (from xnn_define_softmax, for node 0 (softmax))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="rope.fp32" time="1.683" />
    <testcase classname="xnnpack 2026 0e41e64d" name="rope.fp16" time="1.070" />
    <testcase classname="xnnpack 2026 0e41e64d" name="rope.bf16" time="0.120">
      <skipped message="unsupported: invalid_parameter (from xnn_define_rope, for node 0 (rope))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="rope.int32" time="0.097">
      <skipped message="unsupported: invalid_parameter (from xnn_define_rope, for node 0 (rope))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="rope.qint8" time="0.116">
      <skipped message="unsupported: invalid_parameter (from xnn_define_rope, for node 0 (rope))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="rope.quint8" time="0.163">
      <skipped message="unsupported: invalid_parameter (from xnn_define_rope, for node 0 (rope))" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="scaled_dot_product_attention.fp32" time="1.035">
      <skipped message="unsupported: unsupported_parameter (node 0 (scaled_dot_product_attention): this library has no xnn_define_scaled_dot_product_attention)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="scaled_dot_product_attention.fp16" time="0.127">
      <skipped message="unsupported: unsupported_parameter (node 0 (scaled_dot_product_attention): this library has no xnn_define_scaled_dot_product_attention)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="scaled_dot_product_attention.bf16" time="0.262">
      <skipped message="unsupported: unsupported_parameter (node 0 (scaled_dot_product_attention): this library has no xnn_define_scaled_dot_product_attention)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="scaled_dot_product_attention.int32" time="0.034" />
    <testcase classname="xnnpack 2026 0e41e64d" name="scaled_dot_product_attention.qint8" time="0.181">
      <skipped message="unsupported: unsupported_parameter (node 0 (scaled_dot_product_attention): this library has no xnn_define_scaled_dot_product_attention)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="scaled_dot_product_attention.quint8" time="0.170">
      <skipped message="unsupported: unsupported_parameter (node 0 (scaled_dot_product_attention): this library has no xnn_define_scaled_dot_product_attention)" />
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="graphs" time="1862.096">
      <failure message="The output 'y0' has -4724 at [0, 0, 0, 0, 0, 0] where 2.390625 is right; 430 of 432 elements are out of bounds. In step 2, 't4' has 2 at [0] where 4 is right; 1 of 1 elements are out of bounds. The output 'y0' has 1.287844498e-09 at [1] where 1.3828125 is right; 1 of 2 elements are out of bounds. In step 1, 'y1' has 0 at [0, 0] where 21 is right; 1 of 1 elements are out of bounds. The output 't2' has 0.8413085938 at [] where 1.08984375 is right; 1 of 1 elements are out of bounds. The output 'y0' has -35.375 at [] where -0 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in invoke, at step 0). The backend corrupted the heap (free(): invalid pointer) (in close). The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The backend died of SIGSEGV (in invoke, at step 0). The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0). The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds. The backend died of SIGSEGV (in create). In step 2, 't4' has 35 at [0, 16] where 9 is right; 4 of 68 elements are out of bounds. The output 'y0' has 4.595518112e-05 at [0, 0, 0, 0] where 3 is right; 378 of 378 elements are out of bounds. The output 'y0' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds. The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in create). The output 'y3' has 1 at [0, 0] where -16 is right; 1 of 1 elements are out of bounds. The output 't4' has 127 at [] where 109 is right; 1 of 1 elements are out of bounds. The output 't2' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has the shape [1], not [2]. The backend did not return (in invoke, at step 0). The backend corrupted the heap (malloc_consolidate(): invalid chunk size) (in invoke, at step 1). The backend corrupted the heap (free(): invalid pointer) (in close). In step 1, 't1' has 0 at [1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds. The output 't1' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in reshape, at step 1). The output 'y0' has -0.0009055137634 at [0, 1, 0, 0] where -6.037950516e-05 is right; 1 of 2 elements are out of bounds. The backend died of SIGSEGV (in reshape, at step 1). The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 1 (deconvolution_2d): 't0' of shape [1, 0, 1, 1] has an empty dimension that is not a batch. The output 'y0' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in create). The backend died of SIGSEGV (in create). The backend died of SIGSEGV (in create). The backend corrupted the heap (realloc(): invalid pointer) (in create). The output 't1' has the shape [8], not []. The output 't1' has 1 at [] where -1 is right; 1 of 1 elements are out of bounds. The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs. The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs. The backend refuses the valid step 0 with invalid_parameter, yet runs it once its intermediate values are outputs. The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs. The output 'y1' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds. The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0). The backend died of SIGSEGV (in invoke, at step 0). The backend refuses the valid step 0 with invalid_parameter, yet runs it once its intermediate values are outputs. The backend refuses the valid step 0 with invalid_parameter, yet runs it once its intermediate values are outputs. The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0). The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0). The output 't0' has 0 at [0, 0, 0, 0] where 1 is right; 384 of 384 elements are out of bounds. The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0). The backend died of SIGSEGV (in create). The output 't2' has the shape [], not [1]. In step 1, 't1' has 0 at [0, 0] where 2 is right; 1 of 1 elements are out of bounds. The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The backend died of SIGSEGV (in create). The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The output 'y0' has 0.25 at [0] where 1.125 is right; 1 of 1 elements are out of bounds. The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in create). The backend corrupted the heap (free(): invalid pointer) (in close). In step 1, 'y1' has 1.875 at [0, 0, 0, 0, 1] where 1 is right; 16 of 80 elements are out of bounds. The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds. The output 't0' has the shape [340], not [1]. The output 'y1' has 1 at [0, 0, 0, 0] where 37 is right; 1 of 1 elements are out of bounds. The output 'y0' has nan at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds. The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0). The output 'y0' has 1 at [0, 0, 0, 0] where 18 is right; 1 of 1 elements are out of bounds. The output 't1' has 1 at [0, 0, 0, 0] where 48 is right; 1 of 1 elements are out of bounds. The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 't2' has the shape [], not [1]. The output 't0' has the shape [], not [1]. The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. In step 2, 't6' has 2 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds. The output 't10' has the shape [1], not [2]. The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs. The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs. The output 't2' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has -1 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has 0 at [0] where 1 is right; 2 of 2 elements are out of bounds. The output 'y0' has the shape [1], not [2]. The output 'y1' has 0 at [0] where 1 is right; 10 of 11 elements are out of bounds. The backend accepts the invalid step 0: node 1 (maximum): [3] of 't0' does not broadcast with [2] of 'x0'. The output 't0' has the shape [1], not [2]. The output 'y0' has the shape [1, 1, 2], not [1, 1, 1, 2]. The output 't1' has 0 at [1] where 1 is right; 1 of 2 elements are out of bounds. The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0). The backend accepts the invalid step 0: node 0 (split_dim): [3] does not fit the 0 elements of axis 0 of 'x0'. The output 't1' has 1 at [0] where 54 is right; 1 of 1 elements are out of bounds. In step 1, 't3' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: node 1 (prelu): [2] of 'x3' does not broadcast with [5] of 't10'. The backend corrupted the heap (invalid fastbin entry (free)) (in close). The output 'y1' has the shape [1, 2], not [2, 2]. The output 'y0' has the shape [1, 1, 1, 1], not [1, 1, 2, 1]. The output 'y0' has 16256 at [0] where 1 is right; 1 of 2 elements are out of bounds. The output 't2' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds. The output 't2' has 27 at [2, 1, 0, 1] where 1 is right; 1 of 81 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in close). The output 'y0' has 255 at [3, 1, 0] where 1 is right; 1 of 80 elements are out of bounds. The output 'y0' has -0 at [] where 0.7615941763 is right; 1 of 1 elements are out of bounds. The output 't12' has 0 at [0] where 1 is right; 1 of 2 elements are out of bounds. The output 'y2' has 0 at [2, 5, 0] where 1 is right; 1 of 18 elements are out of bounds. The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in create). The backend accepts the invalid step 0: node 0 (static_sum): axis -7 is outside 'x0' of shape []. In step 1, 'y0' has -7 at [1, 1, 0] where 0 is right; 1 of 36 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in invoke, at step 1). The output 't4' has 0 at [1] where 1 is right; 1 of 2 elements are out of bounds. The backend accepts the invalid step 0: node 0 (static_transpose): perm has 2 entries, but 'x2' has the shape [1, 1, 1]. The backend died of SIGSEGV (in create). The backend died of SIGSEGV (in invoke, at step 0). The output 't9' has the shape [], not [1]. The backend corrupted the heap (free(): invalid pointer) (in invoke, at step 0). The backend reported the shape [0, 1, 140524212805817, 1] for 'y0' (in reshape, at step 0). The backend wrote past the end of 'y1' (in invoke, at step 1). In step 1, 'y0' has 1 at [0, 0, 0, 1] where 0 is right; 5 of 6 elements are out of bounds.">Wrong result in abs, convert, batch_matrix_multiply, fully_connected, multiply, clamp, static_transpose on xnnpack 2026 0e41e64d
    The output 'y0' has -4724 at [0, 0, 0, 0, 0, 0] where 2.390625 is right; 430 of 432 elements are out of bounds.
    xnn-conform replay findings/abs-convert-wrong_result-601d5cd3.json --backend xnnpack

Wrong result in add, fully_connected, minimum on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 2, 't4' has 2 at [0] where 4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-fully_connected-wrong_result-e77bea38.json --backend xnnpack

Wrong result in add, static_expand_dims, log, convert, multiply on xnnpack 2026 0e41e64d (needs history)
    The output 'y0' has 1.287844498e-09 at [1] where 1.3828125 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/add-static_expand_dims-wrong_result-0a2141d7.json --backend xnnpack

Wrong result in add, static_sum on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 1, 'y1' has 0 at [0, 0] where 21 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-static_sum-wrong_result-66cba584.json --backend xnnpack

Wrong result in approxgelu, reciprocal_square_root on xnnpack 2026 0e41e64d (needs fusion)
    The output 't2' has 0.8413085938 at [] where 1.08984375 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/approxgelu-reciprocal_square_root-wrong_result-9def105f.json --backend xnnpack

Wrong result in approxgelu on xnnpack 2026 0e41e64d
    The output 'y0' has -35.375 at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/approxgelu-wrong_result-dc1e0432.json --backend xnnpack

Crash in argmax_pooling_2d on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/argmax_pooling_2d-crash-87bb545c.json --backend xnnpack

Heap corruption in argmax_pooling_2d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/argmax_pooling_2d-heap_corruption-62f7ce56.json --backend xnnpack

Wrong status in average_pooling_2d, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/average_pooling_2d-clamp-wrong_status-3b339744.json --backend xnnpack

Crash in average_pooling_2d on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/average_pooling_2d-crash-10be60c4.json --backend xnnpack

Garbage shape in average_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/average_pooling_2d-garbage_shape-860713d9.json --backend xnnpack

Wrong result in average_pooling_2d on xnnpack 2026 0e41e64d
    The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-e0edb084.json --backend xnnpack

Crash in batch_matrix_multiply, copy, divide, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/batch_matrix_multiply-copy-crash-2c53e1dd.json --backend xnnpack

Wrong result in batch_matrix_multiply, gelu on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 2, 't4' has 35 at [0, 16] where 9 is right; 4 of 68 elements are out of bounds.
    xnn-conform replay findings/batch_matrix_multiply-gelu-wrong_result-ac9fb33c.json --backend xnnpack

Wrong result in batch_matrix_multiply on xnnpack 2026 0e41e64d
    The output 'y0' has 4.595518112e-05 at [0, 0, 0, 0] where 3 is right; 378 of 378 elements are out of bounds.
    xnn-conform replay findings/batch_matrix_multiply-wrong_result-3a4d09e3.json --backend xnnpack

Wrong result in batch_matrix_multiply on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/batch_matrix_multiply-wrong_result-7c5e43b9.json --backend xnnpack

Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Crash in clamp, copy on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/clamp-copy-crash-d97ee9a5.json --backend xnnpack

Wrong result in clamp, even_split on xnnpack 2026 0e41e64d (needs fusion)
    The output 'y3' has 1 at [0, 0] where -16 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-even_split-wrong_result-cafe918f.json --backend xnnpack

Wrong result in clamp, negate on xnnpack 2026 0e41e64d (needs fusion)
    The output 't4' has 127 at [] where 109 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-negate-wrong_result-e1a92d95.json --backend xnnpack

Wrong result in clamp on xnnpack 2026 0e41e64d
    The output 't2' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-wrong_result-e0a95ee8.json --backend xnnpack

Wrong shape in clamp on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 'y0' has the shape [1], not [2].
    xnn-conform replay findings/clamp-wrong_shape-488837f3.json --backend xnnpack

Hang in convert, batch_matrix_multiply, global_average_pooling_1d, clamp on xnnpack 2026 0e41e64d
    The backend did not return (in invoke, at step 0).
    xnn-conform replay findings/convert-batch_matrix_multiply-hang-54091499.json --backend xnnpack

Heap corruption in convert, batch_matrix_multiply on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (malloc_consolidate(): invalid chunk size) (in invoke, at step 1).
    xnn-conform replay findings/convert-batch_matrix_multiply-heap_corruption-706675c4.json --backend xnnpack

Heap corruption in convert, batch_matrix_multiply on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/convert-batch_matrix_multiply-heap_corruption-a51540f8.json --backend xnnpack

Wrong result in convert, batch_matrix_multiply on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 1, 't1' has 0 at [1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/convert-batch_matrix_multiply-wrong_result-8877b1c2.json --backend xnnpack

Wrong result in convert, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The output 't1' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-clamp-wrong_result-1aff51d0.json --backend xnnpack

Crash in convert, convolution_2d on xnnpack 2026 0e41e64d (needs history)
    The backend died of SIGSEGV (in reshape, at step 1).
    xnn-conform replay findings/convert-convolution_2d-crash-71e85652.json --backend xnnpack

Wrong result in convert, convolution_2d on xnnpack 2026 0e41e64d
    The output 'y0' has -0.0009055137634 at [0, 1, 0, 0] where -6.037950516e-05 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/convert-convolution_2d-wrong_result-e0082490.json --backend xnnpack

Crash in convert, deconvolution_2d on xnnpack 2026 0e41e64d (needs history)
    The backend died of SIGSEGV (in reshape, at step 1).
    xnn-conform replay findings/convert-deconvolution_2d-crash-7a823855.json --backend xnnpack

Crash in convert, deconvolution_2d on xnnpack 2026 0e41e64d
    The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 1 (deconvolution_2d): 't0' of shape [1, 0, 1, 1] has an empty dimension that is not a batch.
    xnn-conform replay findings/convert-deconvolution_2d-crash-ecb2c3ea.json --backend xnnpack

Wrong result in convert, deconvolution_2d on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-deconvolution_2d-wrong_result-6311e467.json --backend xnnpack

Crash in convert, fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/convert-fully_connected-crash-04a7fc5f.json --backend xnnpack

Crash in convert, fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/convert-fully_connected-crash-257e1e45.json --backend xnnpack

Crash in convert, fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/convert-fully_connected-crash-911b4eb0.json --backend xnnpack

Heap corruption in convert, hardswish, negate, minimum, clamp, abs, divide, elu on xnnpack 2026 0e41e64d (needs fusion)
    The backend corrupted the heap (realloc(): invalid pointer) (in create).
    xnn-conform replay findings/convert-hardswish-heap_corruption-57403116.json --backend xnnpack

Wrong shape in convert, hardswish on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 't1' has the shape [8], not [].
    xnn-conform replay findings/convert-hardswish-wrong_shape-e7fca4b6.json --backend xnnpack

Wrong result in convert, negate on xnnpack 2026 0e41e64d (needs fusion)
    The output 't1' has 1 at [] where -1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-negate-wrong_result-8223b8e9.json --backend xnnpack

Wrong status in convert, negate, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/convert-negate-wrong_status-95ed1adc.json --backend xnnpack

Wrong status in convert, negate, multiply on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/convert-negate-wrong_status-e568dfe6.json --backend xnnpack

Wrong status in convert, tanh on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/convert-tanh-wrong_status-bf474706.json --backend xnnpack

Wrong status in convert on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/convert-wrong_status-a7ca343e.json --backend xnnpack

Wrong result in convolution_2d, copy on xnnpack 2026 0e41e64d
    The output 'y1' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-copy-wrong_result-aa11f01e.json --backend xnnpack

Garbage shape in convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/convolution_2d-garbage_shape-61f4cb7d.json --backend xnnpack

Crash in copy, add on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/copy-add-crash-e74a7fac.json --backend xnnpack

Wrong status in copy, batch_matrix_multiply on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/copy-batch_matrix_multiply-wrong_status-1f4e4e07.json --backend xnnpack

Wrong status in copy, concatenate on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/copy-concatenate-wrong_status-9a0720aa.json --backend xnnpack

Wrong status in copy, copysign on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/copy-copysign-wrong_status-058de6bd.json --backend xnnpack

Garbage shape in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-garbage_shape-bb58a8d1.json --backend xnnpack

Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack

Wrong result in depthwise_convolution_2d, add on xnnpack 2026 0e41e64d
    The output 't0' has 0 at [0, 0, 0, 0] where 1 is right; 384 of 384 elements are out of bounds.
    xnn-conform replay findings/depthwise_convolution_2d-add-wrong_result-4912a2de.json --backend xnnpack

Garbage shape in depthwise_convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).
    xnn-conform replay findings/depthwise_convolution_2d-garbage_shape-27bea663.json --backend xnnpack

Crash in divide, copy, minimum on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/divide-copy-crash-6af60bbe.json --backend xnnpack

Wrong shape in divide, negate on xnnpack 2026 0e41e64d (needs fusion)
    The output 't2' has the shape [], not [1].
    xnn-conform replay findings/divide-negate-wrong_shape-514535b3.json --backend xnnpack

Wrong result in even_split, global_sum_pooling_2d on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 1, 't1' has 0 at [0, 0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/even_split-global_sum_pooling_2d-wrong_result-fd4818e7.json --backend xnnpack

Wrong status in fully_connected, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/fully_connected-clamp-wrong_status-e48781b0.json --backend xnnpack

Crash in fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/fully_connected-crash-facc4c4a.json --backend xnnpack

Wrong status in fully_connected, minimum, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/fully_connected-minimum-wrong_status-8e35c25f.json --backend xnnpack

Wrong result in fully_connected on xnnpack 2026 0e41e64d
    The output 'y0' has 0.25 at [0] where 1.125 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-bdd4a2a0.json --backend xnnpack

Wrong result in fully_connected on xnnpack 2026 0e41e64d
    The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-e9c45d12.json --backend xnnpack

Heap corruption in fully_connected_sparse on xnnpack 2026 0e41e64d
    The backend corrupted the heap (free(): invalid pointer) (in create).
    xnn-conform replay findings/fully_connected_sparse-heap_corruption-9d3ac246.json --backend xnnpack

Heap corruption in global_average_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-edc3198b.json --backend xnnpack

Wrong result in global_sum_pooling_1d, clamp on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 1, 'y1' has 1.875 at [0, 0, 0, 0, 1] where 1 is right; 16 of 80 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-clamp-wrong_result-9c06849c.json --backend xnnpack

Wrong result in global_sum_pooling_1d, multiply on xnnpack 2026 0e41e64d (needs fusion)
    The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-multiply-wrong_result-ec4f8b16.json --backend xnnpack

Wrong shape in global_sum_pooling_1d, multiply on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 't0' has the shape [340], not [1].
    xnn-conform replay findings/global_sum_pooling_1d-multiply-wrong_shape-a3e29ec7.json --backend xnnpack

Wrong result in max_pooling_2d, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The output 'y1' has 1 at [0, 0, 0, 0] where 37 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-clamp-wrong_result-96fd2871.json --backend xnnpack

Wrong result in max_pooling_2d, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The output 'y0' has nan at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-clamp-wrong_result-b79665c1.json --backend xnnpack

Garbage shape in max_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).
    xnn-conform replay findings/max_pooling_2d-garbage_shape-11080627.json --backend xnnpack

Wrong result in max_pooling_2d, maximum on xnnpack 2026 0e41e64d (needs fusion)
    The output 'y0' has 1 at [0, 0, 0, 0] where 18 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-maximum-wrong_result-d80fcc28.json --backend xnnpack

Wrong result in max_pooling_2d, minimum on xnnpack 2026 0e41e64d (needs fusion)
    The output 't1' has 1 at [0, 0, 0, 0] where 48 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-minimum-wrong_result-98f06846.json --backend xnnpack

Wrong result in maximum on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/maximum-wrong_result-86007abc.json --backend xnnpack

Wrong shape in minimum on xnnpack 2026 0e41e64d
    The output 't2' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-77be44e4.json --backend xnnpack

Wrong shape in minimum on xnnpack 2026 0e41e64d (needs history)
    The output 't0' has the shape [], not [1].
    xnn-conform replay findings/minimum-wrong_shape-a593ee79.json --backend xnnpack

Wrong result in modulus, maximum on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/modulus-maximum-wrong_result-6809bf33.json --backend xnnpack

Wrong result in modulus, minimum on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/modulus-minimum-wrong_result-f7af2702.json --backend xnnpack

Wrong result in multiply, batch_matrix_multiply, add on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 2, 't6' has 2 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/multiply-batch_matrix_multiply-wrong_result-48a2b347.json --backend xnnpack

Wrong shape in multiply, minimum on xnnpack 2026 0e41e64d
    The output 't10' has the shape [1], not [2].
    xnn-conform replay findings/multiply-minimum-wrong_shape-e99fe1c8.json --backend xnnpack

Wrong status in multiply, negate, minimum on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/multiply-negate-wrong_status-38a1ea50.json --backend xnnpack

Wrong status in multiply, negate, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend refuses this valid graph with unsupported_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/multiply-negate-wrong_status-d7ae7d95.json --backend xnnpack

Wrong result in multiply, pow on xnnpack 2026 0e41e64d (needs fusion)
    The output 't2' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/multiply-pow-wrong_result-3e8189e6.json --backend xnnpack

Wrong result in negate, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The output 'y0' has -1 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/negate-clamp-wrong_result-908aa4e5.json --backend xnnpack

Wrong result in pow, minimum on xnnpack 2026 0e41e64d
    The output 'y0' has 0 at [0] where 1 is right; 2 of 2 elements are out of bounds.
    xnn-conform replay findings/pow-minimum-wrong_result-ef7ee0ed.json --backend xnnpack

Wrong shape in pow, minimum on xnnpack 2026 0e41e64d
    The output 'y0' has the shape [1], not [2].
    xnn-conform replay findings/pow-minimum-wrong_shape-157f481a.json --backend xnnpack

Wrong result in pow, static_constant_pad on xnnpack 2026 0e41e64d
    The output 'y1' has 0 at [0] where 1 is right; 10 of 11 elements are out of bounds.
    xnn-conform replay findings/pow-static_constant_pad-wrong_result-15dd2403.json --backend xnnpack

Missing check in prelu, maximum on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 1 (maximum): [3] of 't0' does not broadcast with [2] of 'x0'.
    xnn-conform replay findings/prelu-maximum-accepts_invalid-99d895f7.json --backend xnnpack

Wrong shape in prelu, minimum on xnnpack 2026 0e41e64d
    The output 't0' has the shape [1], not [2].
    xnn-conform replay findings/prelu-minimum-wrong_shape-0a84f211.json --backend xnnpack

Wrong shape in rope, minimum on xnnpack 2026 0e41e64d
    The output 'y0' has the shape [1, 1, 2], not [1, 1, 1, 2].
    xnn-conform replay findings/rope-minimum-wrong_shape-cd561d8e.json --backend xnnpack

Wrong result in sign, static_constant_pad on xnnpack 2026 0e41e64d
    The output 't1' has 0 at [1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/sign-static_constant_pad-wrong_result-82952f7a.json --backend xnnpack

Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack

Missing check in split_dim on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 0 (split_dim): [3] does not fit the 0 elements of axis 0 of 'x0'.
    xnn-conform replay findings/split_dim-accepts_invalid-abad446e.json --backend xnnpack

Wrong result in split_dim, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The output 't1' has 1 at [0] where 54 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/split_dim-clamp-wrong_result-30331c47.json --backend xnnpack

Wrong result in static_broadcast, global_average_pooling_2d on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 1, 't3' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_broadcast-global_average_pooling_2d-wrong_result-970acae4.json --backend xnnpack

Missing check in static_broadcast, prelu on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 1 (prelu): [2] of 'x3' does not broadcast with [5] of 't10'.
    xnn-conform replay findings/static_broadcast-prelu-accepts_invalid-88f852d2.json --backend xnnpack

Heap corruption in static_broadcast, static_expand_dims on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (invalid fastbin entry (free)) (in close).
    xnn-conform replay findings/static_broadcast-static_expand_dims-heap_corruption-12afc79e.json --backend xnnpack

Wrong shape in static_broadcast on xnnpack 2026 0e41e64d
    The output 'y1' has the shape [1, 2], not [2, 2].
    xnn-conform replay findings/static_broadcast-wrong_shape-6fcdb062.json --backend xnnpack

Wrong shape in static_broadcast on xnnpack 2026 0e41e64d (needs history)
    The output 'y0' has the shape [1, 1, 1, 1], not [1, 1, 2, 1].
    xnn-conform replay findings/static_broadcast-wrong_shape-8cfafef2.json --backend xnnpack

Wrong result in static_constant_pad on xnnpack 2026 0e41e64d
    The output 'y0' has 16256 at [0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_constant_pad-wrong_result-9f4f938c.json --backend xnnpack

Wrong result in static_expand_dims, batch_matrix_multiply on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 't2' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-batch_matrix_multiply-wrong_result-74277d9f.json --backend xnnpack

Wrong result in static_expand_dims, multiply, maximum on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 't2' has 27 at [2, 1, 0, 1] where 1 is right; 1 of 81 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-multiply-wrong_result-19aa7aaf.json --backend xnnpack

Heap corruption in static_expand_dims, negate on xnnpack 2026 0e41e64d (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/static_expand_dims-negate-heap_corruption-4995d010.json --backend xnnpack

Wrong result in static_expand_dims, static_constant_pad, pow on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 'y0' has 255 at [3, 1, 0] where 1 is right; 1 of 80 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-static_constant_pad-wrong_result-8e5fe3d3.json --backend xnnpack

Wrong result in static_expand_dims, static_max, tanh on xnnpack 2026 0e41e64d (needs fusion, history)
    The output 'y0' has -0 at [] where 0.7615941763 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-static_max-wrong_result-87098f06.json --backend xnnpack

Wrong result in static_mean_squared, static_constant_pad on xnnpack 2026 0e41e64d
    The output 't12' has 0 at [0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_mean_squared-static_constant_pad-wrong_result-44fdc36a.json --backend xnnpack

Wrong result in static_mean_squared, static_expand_dims, static_slice on xnnpack 2026 0e41e64d (needs history)
    The output 'y2' has 0 at [2, 5, 0] where 1 is right; 1 of 18 elements are out of bounds.
    xnn-conform replay findings/static_mean_squared-static_expand_dims-wrong_result-748583af.json --backend xnnpack

Wrong result in static_min on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_min-wrong_result-7ba1c4cf.json --backend xnnpack

Crash in static_reshape, copy, minimum on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/static_reshape-copy-crash-9a7c3918.json --backend xnnpack

Missing check in static_sum, multiply on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 0 (static_sum): axis -7 is outside 'x0' of shape [].
    xnn-conform replay findings/static_sum-multiply-accepts_invalid-8cceee22.json --backend xnnpack

Wrong result in static_sum, negate on xnnpack 2026 0e41e64d (needs fusion, history)
    In step 1, 'y0' has -7 at [1, 1, 0] where 0 is right; 1 of 36 elements are out of bounds.
    xnn-conform replay findings/static_sum-negate-wrong_result-e0519cd6.json --backend xnnpack

Heap corruption in static_sum_squared on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in invoke, at step 1).
    xnn-conform replay findings/static_sum_squared-heap_corruption-323be020.json --backend xnnpack

Wrong result in static_sum_squared, static_constant_pad on xnnpack 2026 0e41e64d
    The output 't4' has 0 at [1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_sum_squared-static_constant_pad-wrong_result-39ddb687.json --backend xnnpack

Missing check in static_transpose, batch_matrix_multiply on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 0 (static_transpose): perm has 2 entries, but 'x2' has the shape [1, 1, 1].
    xnn-conform replay findings/static_transpose-batch_matrix_multiply-accepts_invalid-602b71b3.json --backend xnnpack

Crash in static_transpose, clamp, batch_matrix_multiply, copy on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/static_transpose-clamp-crash-3bbdc6bc.json --backend xnnpack

Crash in static_transpose, copy, fully_connected on xnnpack 2026 0e41e64d (needs fusion)
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/static_transpose-copy-crash-88d6c4e9.json --backend xnnpack

Wrong shape in subtract, minimum on xnnpack 2026 0e41e64d (needs fusion)
    The output 't9' has the shape [], not [1].
    xnn-conform replay findings/subtract-minimum-wrong_shape-3ae81ba1.json --backend xnnpack

Heap corruption in subtract, static_expand_dims on xnnpack 2026 0e41e64d (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in invoke, at step 0).
    xnn-conform replay findings/subtract-static_expand_dims-heap_corruption-6ebb0a67.json --backend xnnpack

Garbage shape in unpooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140524212805817, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/unpooling_2d-garbage_shape-7351472f.json --backend xnnpack

Overrun in unpooling_2d on xnnpack 2026 0e41e64d (needs history)
    The backend wrote past the end of 'y1' (in invoke, at step 1).
    xnn-conform replay findings/unpooling_2d-overrun-005967f1.json --backend xnnpack

Wrong result in unpooling_2d on xnnpack 2026 0e41e64d (needs history)
    In step 1, 'y0' has 1 at [0, 0, 0, 1] where 0 is right; 5 of 6 elements are out of bounds.
    xnn-conform replay findings/unpooling_2d-wrong_result-efcfb6cb.json --backend xnnpack</failure>
    </testcase>
    <testcase classname="xnnpack 2026 0e41e64d" name="invalid" time="127.061">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0). The backend wrote past the end of 'y0' (in invoke, at step 0) instead of refusing: node 0 (average_pooling_2d): 'x0' is fp32 but 'y0' is fp16. The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend accepts this invalid graph: node 0 (clamp): 't0' is quint8 but 't1' is fp32. The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 1 (convolution_2d): 't0' of shape [1, 1, 0, 1] has an empty dimension that is not a batch. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (convolution_2d): 'x0' must have rank 4, but its shape is [3, 3, 6]. The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0). The backend accepts this invalid graph: node 0 (deconvolution_2d): the filter 'c0' needs zero point 0, not -3. The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 0 (deconvolution_2d): padding of 1 crops away the whole width, 1, of the output. The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0). The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0). The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0). The backend died of SIGSEGV (in create) instead of refusing: node 0 (fully_connected): 'stray' is read before any node writes it. The backend died of SIGSEGV (in create) instead of refusing: node 0 (fully_connected): 'c0' is fp32 in a fp16 layer, so it must be static. The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in close). The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds. The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0). The backend accepts the invalid step 0: node 1 (static_sum_squared): axis 1 is outside 't0' of shape []. The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0). The backend accepts this invalid graph: node 0 (split_dim): splits must not be empty. The backend accepts the invalid step 0: node 0 (split_dim): [3] does not fit the 0 elements of axis 0 of 'x0'. The backend accepts the invalid step 0: node 1 (prelu): [2] of 'x3' does not broadcast with [5] of 't10'. The output 'y1' has the shape [1, 2], not [2, 2]. The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [1] must increase and stay below the output's rank, 1. The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: node 0 (static_reshape): [] does not fit the 2 elements of 'x0'. The backend accepts this invalid graph: node 1 (clamp): 't1' is qint8 but 't2' is fp32. The backend accepts this invalid graph: node 0 (static_resize_bilinear_2d): 'x0' is fp16 but 'y0' is fp32. The backend accepts this invalid graph: node 0 (static_slice): offsets and sizes must not be empty. The backend accepts this invalid graph: node 0 (static_slice): size 0 takes all of axis 0, so its offset must be 0, not 2. The backend accepts the invalid step 0: node 0 (static_sum): axis -7 is outside 'x0' of shape []. The backend accepts this invalid graph: node 0 (static_sum_squared): 'x0' is fp16 but 'y0' is fp32. The backend accepts the invalid step 0: node 0 (static_transpose): perm has 2 entries, but 'x2' has the shape [1, 1, 1]. The backend accepts the invalid step 0: node 0 (unpooling_2d): padding of 1 crops away the whole width, 1, of the output. The backend reported the shape [0, 1, 140524212805817, 1] for 'y0' (in reshape, at step 0).">Heap corruption in argmax_pooling_2d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/argmax_pooling_2d-heap_corruption-62f7ce56.json --backend xnnpack

Garbage shape in average_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/average_pooling_2d-garbage_shape-860713d9.json --backend xnnpack

Overrun in average_pooling_2d on xnnpack 2026 0e41e64d
    The backend wrote past the end of 'y0' (in invoke, at step 0) instead of refusing: node 0 (average_pooling_2d): 'x0' is fp32 but 'y0' is fp16.
    xnn-conform replay findings/average_pooling_2d-overrun-9ea3820f.json --backend xnnpack

Wrong result in bitwise_or on xnnpack 2026 0e41e64d
    The output 't1' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/bitwise_or-wrong_result-e351200f.json --backend xnnpack

Missing check in clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts this invalid graph: node 0 (clamp): 't0' is quint8 but 't1' is fp32.
    xnn-conform replay findings/clamp-accepts_invalid-eb2311d4.json --backend xnnpack

Crash in convert, convolution_2d on xnnpack 2026 0e41e64d
    The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 1 (convolution_2d): 't0' of shape [1, 1, 0, 1] has an empty dimension that is not a batch.
    xnn-conform replay findings/convert-convolution_2d-crash-4f21b8ba.json --backend xnnpack

Crash in convolution_2d on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (convolution_2d): 'x0' must have rank 4, but its shape is [3, 3, 6].
    xnn-conform replay findings/convolution_2d-crash-098b1f63.json --backend xnnpack

Garbage shape in convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140000107258041, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/convolution_2d-garbage_shape-61f4cb7d.json --backend xnnpack

Missing check in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend accepts this invalid graph: node 0 (deconvolution_2d): the filter 'c0' needs zero point 0, not -3.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-fd0b9bba.json --backend xnnpack

Crash in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 0 (deconvolution_2d): padding of 1 crops away the whole width, 1, of the output.
    xnn-conform replay findings/deconvolution_2d-crash-8adff703.json --backend xnnpack

Garbage shape in deconvolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524322703104, 140524212802444, 1] for 'y1' (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-garbage_shape-bb58a8d1.json --backend xnnpack

Garbage shape in depth_to_space_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140524212805817, 140524322703104, 140524212802444] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-a045924d.json --backend xnnpack

Garbage shape in depthwise_convolution_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't0' (in reshape, at step 0).
    xnn-conform replay findings/depthwise_convolution_2d-garbage_shape-27bea663.json --backend xnnpack

Crash in fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create) instead of refusing: node 0 (fully_connected): 'stray' is read before any node writes it.
    xnn-conform replay findings/fully_connected-crash-0724be66.json --backend xnnpack

Crash in fully_connected on xnnpack 2026 0e41e64d
    The backend died of SIGSEGV (in create) instead of refusing: node 0 (fully_connected): 'c0' is fp32 in a fp16 layer, so it must be static.
    xnn-conform replay findings/fully_connected-crash-7bc3a7da.json --backend xnnpack

Wrong result in fully_connected on xnnpack 2026 0e41e64d
    The output 't0' has 1 at [0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-e9c45d12.json --backend xnnpack

Heap corruption in global_sum_pooling_1d on xnnpack 2026 0e41e64d (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_sum_pooling_1d-heap_corruption-f4e78258.json --backend xnnpack

Wrong result in global_sum_pooling_1d, multiply on xnnpack 2026 0e41e64d (needs fusion)
    The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-multiply-wrong_result-ec4f8b16.json --backend xnnpack

Garbage shape in max_pooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000217155328, 140000107254668, 1] for 't1' (in reshape, at step 0).
    xnn-conform replay findings/max_pooling_2d-garbage_shape-11080627.json --backend xnnpack

Missing check in multiply, static_sum_squared, maximum on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 1 (static_sum_squared): axis 1 is outside 't0' of shape [].
    xnn-conform replay findings/multiply-static_sum_squared-accepts_invalid-35a8023c.json --backend xnnpack

Garbage shape in space_to_depth_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 140000107258041, 140000217155328, 140000107254668] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-22ad8189.json --backend xnnpack

Missing check in split_dim on xnnpack 2026 0e41e64d
    The backend accepts this invalid graph: node 0 (split_dim): splits must not be empty.
    xnn-conform replay findings/split_dim-accepts_invalid-8add55bd.json --backend xnnpack

Missing check in split_dim on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 0 (split_dim): [3] does not fit the 0 elements of axis 0 of 'x0'.
    xnn-conform replay findings/split_dim-accepts_invalid-abad446e.json --backend xnnpack

Missing check in static_broadcast, prelu on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 1 (prelu): [2] of 'x3' does not broadcast with [5] of 't10'.
    xnn-conform replay findings/static_broadcast-prelu-accepts_invalid-88f852d2.json --backend xnnpack

Wrong shape in static_broadcast on xnnpack 2026 0e41e64d
    The output 'y1' has the shape [1, 2], not [2, 2].
    xnn-conform replay findings/static_broadcast-wrong_shape-6fcdb062.json --backend xnnpack

Missing check in static_expand_dims, static_reshape on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [1] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-static_reshape-accepts_invalid-b61e569f.json --backend xnnpack

Wrong result in static_min on xnnpack 2026 0e41e64d
    The output 'y0' has 1 at [] where -4 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_min-wrong_result-7ba1c4cf.json --backend xnnpack

Missing check in static_reshape on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 0 (static_reshape): [] does not fit the 2 elements of 'x0'.
    xnn-conform replay findings/static_reshape-accepts_invalid-59ebab76.json --backend xnnpack

Missing check in static_reshape, clamp on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts this invalid graph: node 1 (clamp): 't1' is qint8 but 't2' is fp32.
    xnn-conform replay findings/static_reshape-clamp-accepts_invalid-b9676233.json --backend xnnpack

Missing check in static_resize_bilinear_2d on xnnpack 2026 0e41e64d
    The backend accepts this invalid graph: node 0 (static_resize_bilinear_2d): 'x0' is fp16 but 'y0' is fp32.
    xnn-conform replay findings/static_resize_bilinear_2d-accepts_invalid-ace3a79b.json --backend xnnpack

Missing check in static_slice on xnnpack 2026 0e41e64d
    The backend accepts this invalid graph: node 0 (static_slice): offsets and sizes must not be empty.
    xnn-conform replay findings/static_slice-accepts_invalid-146610a2.json --backend xnnpack

Missing check in static_slice on xnnpack 2026 0e41e64d
    The backend accepts this invalid graph: node 0 (static_slice): size 0 takes all of axis 0, so its offset must be 0, not 2.
    xnn-conform replay findings/static_slice-accepts_invalid-3c255ba1.json --backend xnnpack

Missing check in static_sum, multiply on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 0 (static_sum): axis -7 is outside 'x0' of shape [].
    xnn-conform replay findings/static_sum-multiply-accepts_invalid-8cceee22.json --backend xnnpack

Missing check in static_sum_squared on xnnpack 2026 0e41e64d
    The backend accepts this invalid graph: node 0 (static_sum_squared): 'x0' is fp16 but 'y0' is fp32.
    xnn-conform replay findings/static_sum_squared-accepts_invalid-237c54d9.json --backend xnnpack

Missing check in static_transpose, batch_matrix_multiply on xnnpack 2026 0e41e64d (needs fusion)
    The backend accepts the invalid step 0: node 0 (static_transpose): perm has 2 entries, but 'x2' has the shape [1, 1, 1].
    xnn-conform replay findings/static_transpose-batch_matrix_multiply-accepts_invalid-602b71b3.json --backend xnnpack

Missing check in unpooling_2d on xnnpack 2026 0e41e64d
    The backend accepts the invalid step 0: node 0 (unpooling_2d): padding of 1 crops away the whole width, 1, of the output.
    xnn-conform replay findings/unpooling_2d-accepts_invalid-f307a528.json --backend xnnpack

Garbage shape in unpooling_2d on xnnpack 2026 0e41e64d
    The backend reported the shape [0, 1, 140524212805817, 1] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/unpooling_2d-garbage_shape-7351472f.json --backend xnnpack</failure>
    </testcase>
  </testsuite>
</testsuites>
