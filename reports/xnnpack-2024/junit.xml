<?xml version="1.0" encoding="utf-8"?>
<testsuites name="xnn-conform" tests="494" failures="141" errors="0" skipped="120" time="2315.071">
  <testsuite name="xnnpack 2024 6e6b9d16" tests="494" failures="141" errors="0" skipped="120" time="2315.071">
    <testcase classname="xnnpack 2024 6e6b9d16" name="add.fp32" time="0.923">
      <failure message="The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create).">Abort in pow on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create).
    xnn-conform replay findings/pow-abort-0dca57ca.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="add.fp16" time="0.453" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="add.bf16" time="1.313">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="add.int32" time="1.906">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="add.qint8" time="1.578">
      <failure message="The backend aborted (microparams-init.c:1001: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &gt;= 0x1.0p-10f' failed.) (in create). The backend aborted (microparams-init.c:1003: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &lt; 0x1.0p+8f' failed.) (in create).">Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1001: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &gt;= 0x1.0p-10f' failed.) (in create).
    xnn-conform replay findings/add-abort-0a40c812.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1003: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &lt; 0x1.0p+8f' failed.) (in create).
    xnn-conform replay findings/add-abort-f6feb929.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="add.quint8" time="0.811">
      <failure message="The backend aborted (microparams-init.c:948: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &gt;= 0x1.0p-10f' failed.) (in create). The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:948: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &gt;= 0x1.0p-10f' failed.) (in create).
    xnn-conform replay findings/add-abort-df8c3ad0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="subtract.fp32" time="0.233" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="subtract.fp16" time="0.843" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="subtract.bf16" time="2.154">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in add on xnnpack 2024 6e6b9d16 (needs threads)
    The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-987bdba3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="subtract.int32" time="2.389">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="subtract.qint8" time="0.899">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="subtract.quint8" time="0.694">
      <failure message="The backend aborted (microparams-init.c:950: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &lt; 0x1.0p+8f' failed.) (in create).">Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:950: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &lt; 0x1.0p+8f' failed.) (in create).
    xnn-conform replay findings/add-abort-2a81af27.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="multiply.fp32" time="1.115">
      <failure message="The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).">Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="multiply.fp16" time="0.747" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="multiply.bf16" time="0.895">
      <failure message="The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16 (needs threads)
    The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-987bdba3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="multiply.int32" time="2.064">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="multiply.qint8" time="0.280" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="multiply.quint8" time="1.561">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0). The backend aborted (microparams-init.c:1052: xnn_init_qu8_mul_minmax_scalar_params: Assertion `product_output_scale &gt;= 0x1.0p-16f' failed.) (in create). The backend aborted (microparams-init.c:1119: xnn_init_qs8_mul_minmax_scalar_params: Assertion `product_output_scale &lt; 0x1.0p+8f' failed.) (in create).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in multiply on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1052: xnn_init_qu8_mul_minmax_scalar_params: Assertion `product_output_scale &gt;= 0x1.0p-16f' failed.) (in create).
    xnn-conform replay findings/multiply-abort-012fe67d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in multiply on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1119: xnn_init_qs8_mul_minmax_scalar_params: Assertion `product_output_scale &lt; 0x1.0p+8f' failed.) (in create).
    xnn-conform replay findings/multiply-abort-2b4d6e88.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="divide.fp32" time="2.025" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="divide.fp16" time="0.909" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="divide.bf16" time="1.854">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in add on xnnpack 2024 6e6b9d16 (needs threads)
    The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-987bdba3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="divide.int32" time="1.208">
      <failure message="The backend died of SIGFPE (in invoke, at step 0). The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Crash in divide on xnnpack 2024 6e6b9d16
    The backend died of SIGFPE (in invoke, at step 0).
    xnn-conform replay findings/divide-crash-6082e653.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="divide.qint8" time="0.132" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="divide.quint8" time="0.914">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="maximum.fp32" time="1.577" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="maximum.fp16" time="0.802" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="maximum.bf16" time="0.383">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="maximum.int32" time="0.285">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="maximum.qint8" time="0.234" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="maximum.quint8" time="0.241" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="minimum.fp32" time="0.575">
      <failure message="The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0). The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="minimum.fp16" time="0.462" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="minimum.bf16" time="0.406">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="minimum.int32" time="0.725">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="minimum.qint8" time="1.062" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="minimum.quint8" time="0.518" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copysign.fp32" time="0.815">
      <failure message="The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).">Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="copysign.fp16" time="0.898" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copysign.bf16" time="1.769">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in add on xnnpack 2024 6e6b9d16 (needs threads)
    The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-987bdba3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="copysign.int32" time="1.614">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="copysign.qint8" time="0.315" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copysign.quint8" time="0.828" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="squared_difference.fp32" time="1.531">
      <failure message="In step 1, 't1' has 1 at [1, 0] where 0 is right; 2 of 4 elements are out of bounds.">Wrong result in squared_difference on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 't1' has 1 at [1, 0] where 0 is right; 2 of 4 elements are out of bounds.
    xnn-conform replay findings/squared_difference-wrong_result-39799d3e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="squared_difference.fp16" time="1.363" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="squared_difference.bf16" time="0.934">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="squared_difference.int32" time="0.113">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="squared_difference.qint8" time="0.168" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="squared_difference.quint8" time="0.621" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="prelu.fp32" time="0.209" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="prelu.fp16" time="2.194">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="prelu.bf16" time="1.559">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="prelu.int32" time="0.111">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="prelu.qint8" time="1.232">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="prelu.quint8" time="1.173">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="modulus.fp32" time="0.599">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="modulus.fp16" time="1.511" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="modulus.bf16" time="1.114">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="modulus.int32" time="1.742">
      <failure message="The backend died of SIGFPE (in invoke, at step 0). The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Crash in modulus on xnnpack 2024 6e6b9d16
    The backend died of SIGFPE (in invoke, at step 0).
    xnn-conform replay findings/modulus-crash-9368d36c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="modulus.qint8" time="0.214" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="modulus.quint8" time="1.729">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="atan2.fp32" time="4.345">
      <failure message="The output 'y0' has nan at [] where 3.306077862e-39 is right; 1 of 1 elements are out of bounds. The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Wrong result in atan2 on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [] where 3.306077862e-39 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-wrong_result-a778eceb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="atan2.fp16" time="1.595">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="atan2.bf16" time="2.215">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 'y0' has nan at [] where 3.306077862e-39 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in atan2 on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [] where 3.306077862e-39 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-wrong_result-a778eceb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="atan2.int32" time="0.047" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="atan2.qint8" time="0.552" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="atan2.quint8" time="0.199" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="pow.fp32" time="1.359">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0). The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create).">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in pow on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create).
    xnn-conform replay findings/pow-abort-0dca57ca.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pow.fp16" time="1.107" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="pow.bf16" time="0.901">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pow.int32" time="3.348">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pow.qint8" time="0.230" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="pow.quint8" time="0.626" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_and.fp32" time="0.086" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_and.fp16" time="0.063" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_and.bf16" time="0.068" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_and.int32" time="1.083">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_and.qint8" time="0.099" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_and.quint8" time="0.057" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_or.fp32" time="0.066" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_or.fp16" time="0.062" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_or.bf16" time="0.126" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_or.int32" time="0.360">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_or.qint8" time="0.073" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_or.quint8" time="0.069" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_xor.fp32" time="0.066" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_xor.fp16" time="0.088" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_xor.bf16" time="0.069" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_xor.int32" time="1.578">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_xor.qint8" time="0.098" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_xor.quint8" time="0.072" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_left.fp32" time="0.062" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_left.fp16" time="0.036" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_left.bf16" time="0.117" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_left.int32" time="1.759">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_left.qint8" time="0.078" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_left.quint8" time="0.081" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_logical.fp32" time="0.074" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_logical.fp16" time="0.084" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_logical.bf16" time="0.050" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_logical.int32" time="0.721">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_logical.qint8" time="0.069" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_logical.quint8" time="0.068" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_arithmetic.fp32" time="0.067" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_arithmetic.fp16" time="0.063" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_arithmetic.bf16" time="0.086" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_arithmetic.int32" time="1.330">
      <failure message="The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_arithmetic.qint8" time="0.050" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="shift_right_arithmetic.quint8" time="0.088" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="convert.fp32" time="0.802">
      <failure message="The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).">Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).
    xnn-conform replay findings/convert-abort-d7144783.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convert.fp16" time="2.606">
      <failure message="The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create). The output 'y0' has 0.001968383789 at [0] where 0.001447341056 is right; 1 of 1 elements are out of bounds.">Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).
    xnn-conform replay findings/convert-abort-d7144783.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convert, fully_connected on xnnpack 2024 6e6b9d16
    The output 'y0' has 0.001968383789 at [0] where 0.001447341056 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-fully_connected-wrong_result-dbc1dea2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convert.bf16" time="1.163">
      <failure message="The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).">Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).
    xnn-conform replay findings/convert-abort-d7144783.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convert.int32" time="1.759" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="convert.qint8" time="2.749">
      <failure message="The backend aborted (microparams-init.c:1276: xnn_init_qs8_cvt_scalar_params: Assertion `input_output_scale &gt;= 0x1.0p-8' failed.) (in create). The backend aborted (microparams-init.c:1277: xnn_init_qs8_cvt_scalar_params: Assertion `input_output_scale &lt;= 0x1.0p+7' failed.) (in create).">Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1276: xnn_init_qs8_cvt_scalar_params: Assertion `input_output_scale &gt;= 0x1.0p-8' failed.) (in create).
    xnn-conform replay findings/convert-abort-339c293f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1277: xnn_init_qs8_cvt_scalar_params: Assertion `input_output_scale &lt;= 0x1.0p+7' failed.) (in create).
    xnn-conform replay findings/convert-abort-445593b7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convert.quint8" time="2.454">
      <failure message="The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).">Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).
    xnn-conform replay findings/convert-abort-d7144783.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="clamp.fp32" time="0.467" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="clamp.fp16" time="0.727" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="clamp.bf16" time="0.691" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="clamp.int32" time="2.153">
      <failure message="The output 'y0' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in clamp on xnnpack 2024 6e6b9d16
    The output 'y0' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-wrong_result-010c9c63.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="clamp.qint8" time="0.981" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="clamp.quint8" time="0.097" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="abs.fp32" time="0.685" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="abs.fp16" time="0.472" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="abs.bf16" time="0.198" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="abs.int32" time="0.788" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="abs.qint8" time="0.694" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="abs.quint8" time="0.172" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="negate.fp32" time="0.657" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="negate.fp16" time="0.766" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="negate.bf16" time="0.487" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="negate.int32" time="0.179" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="negate.qint8" time="0.629" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="negate.quint8" time="1.057" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sign.fp32" time="1.037">
      <failure message="The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in sign on xnnpack 2024 6e6b9d16
    The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sign-wrong_result-af65655a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="sign.fp16" time="2.651">
      <failure message="The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in sign on xnnpack 2024 6e6b9d16
    The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sign-wrong_result-d918a67d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="sign.bf16" time="0.761">
      <failure message="The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in sign on xnnpack 2024 6e6b9d16
    The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sign-wrong_result-b8809c28.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="sign.int32" time="0.491" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sign.qint8" time="0.855" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sign.quint8" time="0.404" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square.fp32" time="1.199" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square.fp16" time="0.496" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square.bf16" time="1.365" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square.int32" time="0.255" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square.qint8" time="0.745" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square.quint8" time="0.798" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bankers_rounding.fp32" time="0.518">
      <failure message="The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).">Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="bankers_rounding.fp16" time="0.570" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bankers_rounding.bf16" time="0.347" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bankers_rounding.int32" time="0.192">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="bankers_rounding.qint8" time="0.667" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bankers_rounding.quint8" time="0.401" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="ceiling.fp32" time="0.747" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="ceiling.fp16" time="0.239" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="ceiling.bf16" time="0.201" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="ceiling.int32" time="0.141">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="ceiling.qint8" time="1.126" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="ceiling.quint8" time="0.243" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="floor.fp32" time="0.902">
      <failure message="The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).">Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="floor.fp16" time="0.839" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="floor.bf16" time="1.055" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="floor.int32" time="0.110">
      <skipped message="unsupported: unsupported_parameter (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="floor.qint8" time="1.551" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="floor.quint8" time="1.043" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="elu.fp32" time="1.183" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="elu.fp16" time="0.807" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="elu.bf16" time="1.166" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="elu.int32" time="0.103" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="elu.qint8" time="0.654" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="elu.quint8" time="0.818" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="leaky_relu.fp32" time="0.884" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="leaky_relu.fp16" time="0.449" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="leaky_relu.bf16" time="0.533" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="leaky_relu.int32" time="0.060" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="leaky_relu.qint8" time="1.032">
      <failure message="The backend aborted (microparams-init.c:793: xnn_init_qs8_lrelu_scalar_params: Assertion `negative_scale &lt;= 0x1.0p+7f' failed.) (in create). The backend aborted (microparams-init.c:791: xnn_init_qs8_lrelu_scalar_params: Assertion `positive_scale &gt;= 0x1.0p-8f' failed.) (in create).">Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:793: xnn_init_qs8_lrelu_scalar_params: Assertion `negative_scale &lt;= 0x1.0p+7f' failed.) (in create).
    xnn-conform replay findings/leaky_relu-abort-45eb2fb4.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:791: xnn_init_qs8_lrelu_scalar_params: Assertion `positive_scale &gt;= 0x1.0p-8f' failed.) (in create).
    xnn-conform replay findings/leaky_relu-abort-6f0cee76.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="leaky_relu.quint8" time="1.198">
      <failure message="The backend aborted (microparams-init.c:824: xnn_init_qu8_lrelu_scalar_params: Assertion `positive_scale &lt;= 0x1.0p+7f' failed.) (in create). The backend aborted (microparams-init.c:827: xnn_init_qu8_lrelu_scalar_params: Assertion `fabsf(negative_scale) &gt;= 0x1.0p-8f' failed.) (in create).">Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:824: xnn_init_qu8_lrelu_scalar_params: Assertion `positive_scale &lt;= 0x1.0p+7f' failed.) (in create).
    xnn-conform replay findings/leaky_relu-abort-7c8f233a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:827: xnn_init_qu8_lrelu_scalar_params: Assertion `fabsf(negative_scale) &gt;= 0x1.0p-8f' failed.) (in create).
    xnn-conform replay findings/leaky_relu-abort-847da2e4.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="gelu.fp32" time="1.203" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="gelu.fp16" time="1.374" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="gelu.bf16" time="0.689" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="gelu.int32" time="0.052" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="gelu.qint8" time="1.176" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="gelu.quint8" time="0.190" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="approxgelu.fp32" time="0.184">
      <skipped message="unsupported: unsupported_parameter (node 0 (approxgelu): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="approxgelu.fp16" time="0.166">
      <skipped message="unsupported: unsupported_parameter (node 0 (approxgelu): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="approxgelu.bf16" time="0.133">
      <skipped message="unsupported: unsupported_parameter (node 0 (approxgelu): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="approxgelu.int32" time="0.062" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="approxgelu.qint8" time="0.119">
      <skipped message="unsupported: unsupported_parameter (node 0 (approxgelu): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="approxgelu.quint8" time="0.168">
      <skipped message="unsupported: unsupported_parameter (node 0 (approxgelu): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="hardswish.fp32" time="0.617" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="hardswish.fp16" time="0.525" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="hardswish.bf16" time="0.710" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="hardswish.int32" time="0.072" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="hardswish.qint8" time="0.701" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="hardswish.quint8" time="1.403" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sigmoid.fp32" time="2.209">
      <failure message="The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.">Wrong result in sigmoid on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sigmoid-wrong_result-575aa0ee.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="sigmoid.fp16" time="0.546" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sigmoid.bf16" time="1.263" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sigmoid.int32" time="0.082" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sigmoid.qint8" time="0.410" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sigmoid.quint8" time="0.500" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="tanh.fp32" time="0.780" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="tanh.fp16" time="0.123" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="tanh.bf16" time="0.558" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="tanh.int32" time="0.036" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="tanh.qint8" time="0.662" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="tanh.quint8" time="1.226" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="exp.fp32" time="1.094" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="exp.fp16" time="1.165" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="exp.bf16" time="0.406" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="exp.int32" time="0.054" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="exp.qint8" time="0.172" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="exp.quint8" time="1.320" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="log.fp32" time="1.788">
      <failure message="The output 'y0' has inf at [] where 88.72283936 is right; 1 of 1 elements are out of bounds.">Wrong result in log on xnnpack 2024 6e6b9d16
    The output 'y0' has inf at [] where 88.72283936 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/log-wrong_result-36f6856f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="log.fp16" time="0.694" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="log.bf16" time="0.457" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="log.int32" time="0.072" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="log.qint8" time="1.200" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="log.quint8" time="0.231" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square_root.fp32" time="0.512">
      <failure message="The output 'y0' has 1.956553454e+19 at [] where 1.30438176e+19 is right; 1 of 1 elements are out of bounds.">Wrong result in square_root on xnnpack 2024 6e6b9d16
    The output 'y0' has 1.956553454e+19 at [] where 1.30438176e+19 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/square_root-wrong_result-8b6b5458.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="square_root.fp16" time="2.942">
      <failure message="The output 'y0' has nan at [] where -0 is right; 1 of 1 elements are out of bounds.">Wrong result in square_root on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/square_root-wrong_result-73cba23c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="square_root.bf16" time="0.339" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square_root.int32" time="0.051" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square_root.qint8" time="0.720" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="square_root.quint8" time="0.890" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="reciprocal_square_root.fp32" time="1.043">
      <failure message="The output 'y0' has 1.149958895e-19 at [] where 7.666467598e-20 is right; 1 of 1 elements are out of bounds.">Wrong result in reciprocal_square_root on xnnpack 2024 6e6b9d16
    The output 'y0' has 1.149958895e-19 at [] where 7.666467598e-20 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/reciprocal_square_root-wrong_result-d82f5b58.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="reciprocal_square_root.fp16" time="0.640" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="reciprocal_square_root.bf16" time="0.943" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="reciprocal_square_root.int32" time="0.058" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="reciprocal_square_root.qint8" time="1.165" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="reciprocal_square_root.quint8" time="0.172" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cube_root.fp32" time="0.888" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cube_root.fp16" time="0.665" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cube_root.bf16" time="0.665" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cube_root.int32" time="0.101" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cube_root.qint8" time="0.863" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cube_root.quint8" time="1.112" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sine.fp32" time="0.606" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sine.fp16" time="0.187" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sine.bf16" time="0.189" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sine.int32" time="0.057" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sine.qint8" time="0.616" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="sine.quint8" time="1.037" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cosine.fp32" time="0.205" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cosine.fp16" time="0.688" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cosine.bf16" time="0.114" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cosine.int32" time="0.081" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cosine.qint8" time="0.516" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="cosine.quint8" time="0.745" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_not.fp32" time="0.058" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_not.fp16" time="0.035" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_not.bf16" time="0.053" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_not.int32" time="0.749" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_not.qint8" time="0.077" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="bitwise_not.quint8" time="0.055" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="popcount.fp32" time="0.080" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="popcount.fp16" time="0.077" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="popcount.bf16" time="0.039" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="popcount.int32" time="0.853" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="popcount.qint8" time="0.060" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="popcount.quint8" time="0.054" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="count_leading_zeros.fp32" time="0.041" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="count_leading_zeros.fp16" time="0.039" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="count_leading_zeros.bf16" time="0.080" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="count_leading_zeros.int32" time="0.881" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="count_leading_zeros.qint8" time="0.073" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="count_leading_zeros.quint8" time="0.050" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum.fp32" time="0.781">
      <failure message="The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum.fp16" time="2.117">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-0fb952a5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum.bf16" time="0.092">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum.int32" time="0.137">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_sum))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum.qint8" time="3.764">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum.quint8" time="0.873">
      <failure message="The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean.fp32" time="0.819" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean.fp16" time="0.512" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean.bf16" time="0.128">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean.int32" time="0.142">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_reduce_v2, for node 0 (static_mean))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean.qint8" time="1.300" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean.quint8" time="2.208">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_max.fp32" time="0.169">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_max): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_max.fp16" time="0.094">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_max): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_max.bf16" time="0.109">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_max): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_max.int32" time="0.098">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_max): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_max.qint8" time="0.177">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_max): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_max.quint8" time="0.240">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_max): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_min.fp32" time="0.160">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_min): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_min.fp16" time="0.171">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_min): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_min.bf16" time="0.126">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_min): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_min.int32" time="0.115">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_min): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_min.qint8" time="0.266">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_min): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_min.quint8" time="0.268">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_min): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum_squared.fp32" time="0.148">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_sum_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum_squared.fp16" time="0.126">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_sum_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum_squared.bf16" time="0.193">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_sum_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum_squared.int32" time="0.208">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_sum_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum_squared.qint8" time="0.116">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_sum_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_sum_squared.quint8" time="0.227">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_sum_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean_squared.fp32" time="0.173">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_mean_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean_squared.fp16" time="0.090">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_mean_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean_squared.bf16" time="0.130">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_mean_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean_squared.int32" time="0.089">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_mean_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean_squared.qint8" time="0.094">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_mean_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_mean_squared.quint8" time="0.157">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_mean_squared): this library does not have the operator)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_1d.fp32" time="1.689" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_1d.fp16" time="1.692">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-0fb952a5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_1d.bf16" time="0.151">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_1d, for node 0 (global_average_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_1d.int32" time="0.090">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_1d, for node 0 (global_average_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_1d.qint8" time="2.323">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_1d.quint8" time="0.892">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_2d.fp32" time="0.208" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_2d.fp16" time="1.476">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-0fb952a5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_2d.bf16" time="0.171">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_2d, for node 0 (global_average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_2d.int32" time="0.143">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_average_pooling_2d, for node 0 (global_average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_2d.qint8" time="4.248">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_average_pooling_2d.quint8" time="0.219" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_1d.fp32" time="1.152">
      <failure message="The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_1d.fp16" time="0.872">
      <failure message="The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_1d.bf16" time="0.130">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_1d, for node 0 (global_sum_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_1d.int32" time="0.172">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_1d, for node 0 (global_sum_pooling_1d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_1d.qint8" time="3.182">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_1d.quint8" time="0.879">
      <failure message="The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_2d.fp32" time="2.266">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0). The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_2d.fp16" time="0.702">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).">Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-0fb952a5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_2d.bf16" time="0.169">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_2d, for node 0 (global_sum_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_2d.int32" time="0.131">
      <skipped message="unsupported: invalid_parameter (from xnn_define_global_sum_pooling_2d, for node 0 (global_sum_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_2d.qint8" time="0.178" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="global_sum_pooling_2d.quint8" time="0.561">
      <failure message="The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0). The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.">Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="copy.fp32" time="0.857">
      <failure message="The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).">Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="copy.fp16" time="0.458" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copy.bf16" time="0.350" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copy.int32" time="0.769" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copy.qint8" time="0.706" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="copy.quint8" time="1.038" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="pack_lh.fp32" time="0.978">
      <failure message="The backend died of SIGSEGV (in reshape, at step 0).">Crash in pack_lh on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in reshape, at step 0).
    xnn-conform replay findings/pack_lh-crash-654b2ee6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pack_lh.fp16" time="0.154">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pack_lh.bf16" time="0.177">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pack_lh.int32" time="0.137">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pack_lh.qint8" time="0.224">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="pack_lh.quint8" time="0.158">
      <skipped message="unsupported: invalid_parameter (from xnn_define_pack_lh, for node 0 (pack_lh))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_reshape.fp32" time="0.564" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_reshape.fp16" time="0.409" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_reshape.bf16" time="0.536" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_reshape.int32" time="0.384" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_reshape.qint8" time="0.426" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_reshape.quint8" time="0.988" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_expand_dims.fp32" time="0.441" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_expand_dims.fp16" time="1.211">
      <failure message="The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.">Missing check in static_expand_dims on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-accepts_invalid-39cd6a21.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_expand_dims.bf16" time="1.021">
      <failure message="The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.">Missing check in static_expand_dims on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-accepts_invalid-39cd6a21.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_expand_dims.int32" time="0.990">
      <failure message="The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.">Missing check in static_expand_dims on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-accepts_invalid-39cd6a21.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_expand_dims.qint8" time="0.164" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_expand_dims.quint8" time="0.915">
      <failure message="The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.">Missing check in static_expand_dims on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-accepts_invalid-39cd6a21.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fuse_dims.fp32" time="0.361">
      <skipped message="unsupported: unsupported_parameter (node 0 (fuse_dims): this library has no xnn_define_fuse_dims)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fuse_dims.fp16" time="0.105">
      <skipped message="unsupported: unsupported_parameter (node 0 (fuse_dims): this library has no xnn_define_fuse_dims)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fuse_dims.bf16" time="0.105">
      <skipped message="unsupported: unsupported_parameter (node 0 (fuse_dims): this library has no xnn_define_fuse_dims)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fuse_dims.int32" time="0.073">
      <skipped message="unsupported: unsupported_parameter (node 0 (fuse_dims): this library has no xnn_define_fuse_dims)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fuse_dims.qint8" time="0.103">
      <skipped message="unsupported: unsupported_parameter (node 0 (fuse_dims): this library has no xnn_define_fuse_dims)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fuse_dims.quint8" time="0.113">
      <skipped message="unsupported: unsupported_parameter (node 0 (fuse_dims): this library has no xnn_define_fuse_dims)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="split_dim.fp32" time="0.143">
      <skipped message="unsupported: unsupported_parameter (node 0 (split_dim): this library has no xnn_define_split_dim)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="split_dim.fp16" time="0.112">
      <skipped message="unsupported: unsupported_parameter (node 0 (split_dim): this library has no xnn_define_split_dim)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="split_dim.bf16" time="0.173">
      <skipped message="unsupported: unsupported_parameter (node 0 (split_dim): this library has no xnn_define_split_dim)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="split_dim.int32" time="0.106">
      <skipped message="unsupported: unsupported_parameter (node 0 (split_dim): this library has no xnn_define_split_dim)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="split_dim.qint8" time="0.115">
      <skipped message="unsupported: unsupported_parameter (node 0 (split_dim): this library has no xnn_define_split_dim)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="split_dim.quint8" time="0.425">
      <skipped message="unsupported: unsupported_parameter (node 0 (split_dim): this library has no xnn_define_split_dim)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="concatenate.fp32" time="0.151" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="concatenate.fp16" time="1.985">
      <failure message="The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.">Missing check in concatenate on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.
    xnn-conform replay findings/concatenate-accepts_invalid-a8c0b405.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="concatenate.bf16" time="1.065">
      <failure message="The output 'y0' has -1.175494351e-38 at [0, 0] where 1 is right; 2 of 2 elements are out of bounds.">Wrong result in concatenate on xnnpack 2024 6e6b9d16
    The output 'y0' has -1.175494351e-38 at [0, 0] where 1 is right; 2 of 2 elements are out of bounds.
    xnn-conform replay findings/concatenate-wrong_result-93c04530.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="concatenate.int32" time="1.063">
      <failure message="The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1. The output 'y0' has 1532690689 at [0] where 1 is right; 2 of 2 elements are out of bounds.">Missing check in concatenate on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.
    xnn-conform replay findings/concatenate-accepts_invalid-a8c0b405.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in concatenate on xnnpack 2024 6e6b9d16
    The output 'y0' has 1532690689 at [0] where 1 is right; 2 of 2 elements are out of bounds.
    xnn-conform replay findings/concatenate-wrong_result-7967a6d2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="concatenate.qint8" time="1.352">
      <failure message="The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.">Missing check in concatenate on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.
    xnn-conform replay findings/concatenate-accepts_invalid-a8c0b405.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="concatenate.quint8" time="0.113" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="even_split.fp32" time="0.668">
      <failure message="The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts.">Abort in even_split on xnnpack 2024 6e6b9d16
    The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts.
    xnn-conform replay findings/even_split-abort-88af1d45.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="even_split.fp16" time="0.797">
      <failure message="The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).">Wrong status in even_split on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).
    xnn-conform replay findings/even_split-wrong_status-3af8e7ae.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="even_split.bf16" time="1.796">
      <failure message="The output 'y0' has -inf at [0] where 1 is right; 1 of 1 elements are out of bounds. The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).">Wrong result in even_split on xnnpack 2024 6e6b9d16
    The output 'y0' has -inf at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/even_split-wrong_result-f48d439c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in even_split on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).
    xnn-conform replay findings/even_split-wrong_status-3af8e7ae.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="even_split.int32" time="1.319">
      <failure message="The output 'y0' has 1532713729 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds. The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).">Wrong result in even_split on xnnpack 2024 6e6b9d16
    The output 'y0' has 1532713729 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/even_split-wrong_result-2bdda880.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in even_split on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).
    xnn-conform replay findings/even_split-wrong_status-3af8e7ae.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="even_split.qint8" time="0.776">
      <failure message="The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts.">Abort in even_split on xnnpack 2024 6e6b9d16
    The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts.
    xnn-conform replay findings/even_split-abort-88af1d45.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="even_split.quint8" time="0.737">
      <failure message="The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).">Wrong status in even_split on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).
    xnn-conform replay findings/even_split-wrong_status-3af8e7ae.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_broadcast.fp32" time="0.127">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_broadcast): this library has no xnn_define_static_broadcast)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_broadcast.fp16" time="0.131">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_broadcast): this library has no xnn_define_static_broadcast)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_broadcast.bf16" time="0.125">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_broadcast): this library has no xnn_define_static_broadcast)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_broadcast.int32" time="0.086">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_broadcast): this library has no xnn_define_static_broadcast)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_broadcast.qint8" time="0.111">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_broadcast): this library has no xnn_define_static_broadcast)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_broadcast.quint8" time="0.114">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_broadcast): this library has no xnn_define_static_broadcast)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_slice.fp32" time="0.369" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_slice.fp16" time="0.086" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_slice.bf16" time="0.133">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_slice, for node 0 (static_slice))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_slice.int32" time="0.145">
      <skipped message="unsupported: unsupported_parameter (node 0 (static_slice): an argument of xnn_define_static_slice is out of range (can't convert negative number to unsigned))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_slice.qint8" time="0.209" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_slice.quint8" time="0.526" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_transpose.fp32" time="0.875" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_transpose.fp16" time="1.844">
      <failure message="The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].">Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_transpose.bf16" time="1.119">
      <failure message="The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape []. The output 'y0' has -inf at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.">Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_transpose on xnnpack 2024 6e6b9d16
    The output 'y0' has -inf at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_transpose-wrong_result-87cda300.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_transpose.int32" time="1.236">
      <failure message="The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape []. The output 'y0' has 1532713729 at [0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.">Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_transpose on xnnpack 2024 6e6b9d16
    The output 'y0' has 1532713729 at [0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_transpose-wrong_result-aa7637fa.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_transpose.qint8" time="2.179">
      <failure message="The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].">Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_transpose.quint8" time="1.437">
      <failure message="The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].">Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_constant_pad.fp32" time="0.885" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_constant_pad.fp16" time="0.233" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_constant_pad.bf16" time="0.152">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_constant_pad, for node 0 (static_constant_pad))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_constant_pad.int32" time="0.190">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_constant_pad, for node 0 (static_constant_pad))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_constant_pad.qint8" time="0.346" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_constant_pad.quint8" time="0.103" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="depth_to_space_2d.fp32" time="1.190">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depth_to_space_2d.fp16" time="0.964">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depth_to_space_2d.bf16" time="1.096">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depth_to_space_2d.int32" time="0.310">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depth_to_space_2d.qint8" time="0.360">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depth_to_space_2d.quint8" time="0.210">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).">Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="space_to_depth_2d.fp32" time="0.480">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="space_to_depth_2d.fp16" time="1.296">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="space_to_depth_2d.bf16" time="0.135">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="space_to_depth_2d.int32" time="0.841">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="space_to_depth_2d.qint8" time="0.721">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="space_to_depth_2d.quint8" time="1.028">
      <failure message="The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).">Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convolution_2d.fp32" time="0.447">
      <failure message="The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1.">Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/convolution_2d-accepts_invalid-9c950fe6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convolution_2d.fp16" time="3.204">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in close). The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds.">Heap corruption in convert, convolution_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/convert-convolution_2d-heap_corruption-99342f5d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-wrong_result-bfa9218d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convolution_2d.bf16" time="0.272">
      <skipped message="unsupported: invalid_parameter (from xnn_define_convolution_2d, for node 0 (convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convolution_2d.int32" time="0.261">
      <skipped message="unsupported: invalid_parameter (from xnn_define_convolution_2d, for node 0 (convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convolution_2d.qint8" time="3.765">
      <failure message="The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1. The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds. The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/convolution_2d-accepts_invalid-9c950fe6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-wrong_result-bfa9218d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in convolution_2d on xnnpack 2024 6e6b9d16
    The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/convolution_2d-wrong_shape-1fb25ad7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="convolution_2d.quint8" time="4.634">
      <failure message="The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch. The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1. The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds. The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch.
    xnn-conform replay findings/convolution_2d-accepts_invalid-1f45f0f5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/convolution_2d-accepts_invalid-9c950fe6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-wrong_result-bfa9218d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in convolution_2d on xnnpack 2024 6e6b9d16
    The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/convolution_2d-wrong_shape-1fb25ad7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depthwise_convolution_2d.fp32" time="0.302" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="depthwise_convolution_2d.fp16" time="0.249">
      <skipped message="unsupported: invalid_parameter (from xnn_define_depthwise_convolution_2d, for node 1 (depthwise_convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depthwise_convolution_2d.bf16" time="0.188">
      <skipped message="unsupported: invalid_parameter (from xnn_define_depthwise_convolution_2d, for node 0 (depthwise_convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depthwise_convolution_2d.int32" time="0.181">
      <skipped message="unsupported: invalid_parameter (from xnn_define_depthwise_convolution_2d, for node 0 (depthwise_convolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depthwise_convolution_2d.qint8" time="4.884">
      <failure message="The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1. The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Missing check in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/depthwise_convolution_2d-accepts_invalid-48e0f652.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/depthwise_convolution_2d-wrong_result-415add36.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/depthwise_convolution_2d-wrong_shape-a169dce2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="depthwise_convolution_2d.quint8" time="15.785">
      <failure message="The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1. The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Missing check in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/depthwise_convolution_2d-accepts_invalid-48e0f652.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/depthwise_convolution_2d-wrong_result-415add36.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/depthwise_convolution_2d-wrong_shape-a169dce2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="deconvolution_2d.fp32" time="3.487">
      <failure message="The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 1). The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0). The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2. The backend wrote past the end of 'y1' (in invoke, at step 0).">Heap corruption in convert, deconvolution_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 1).
    xnn-conform replay findings/convert-deconvolution_2d-heap_corruption-0c296264.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0).
    xnn-conform replay findings/convert-deconvolution_2d-heap_corruption-c1ffa212.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-a995c1e2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Overrun in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend wrote past the end of 'y1' (in invoke, at step 0).
    xnn-conform replay findings/deconvolution_2d-overrun-46e657b3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="deconvolution_2d.fp16" time="1.015" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="deconvolution_2d.bf16" time="0.301">
      <skipped message="unsupported: invalid_parameter (from xnn_define_deconvolution_2d, for node 0 (deconvolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="deconvolution_2d.int32" time="0.206">
      <skipped message="unsupported: invalid_parameter (from xnn_define_deconvolution_2d, for node 0 (deconvolution_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="deconvolution_2d.qint8" time="2.888">
      <failure message="The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Missing check in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-a995c1e2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in deconvolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/deconvolution_2d-wrong_shape-a9c9222f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="deconvolution_2d.quint8" time="6.497">
      <failure message="The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2. The backend wrote past the end of 'y1' (in invoke, at step 0). The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Missing check in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-a995c1e2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Overrun in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend wrote past the end of 'y1' (in invoke, at step 0).
    xnn-conform replay findings/deconvolution_2d-overrun-46e657b3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in deconvolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/deconvolution_2d-wrong_shape-a9c9222f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected.fp32" time="2.799">
      <failure message="The backend aborted (fully-connected.c:713: setup_fully_connected_operator: Assertion `kernel_data == NULL' failed.) (in setup, at step 0). The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2. The backend died of SIGSEGV (in create). The output 't4' has 0.2080412954 at [0] where 1.104020596 is right; 1 of 1 elements are out of bounds. In step 1, 'y0' has 3478081280 at [0] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.">Abort in convert, fully_connected, add on xnnpack 2024 6e6b9d16
    The backend aborted (fully-connected.c:713: setup_fully_connected_operator: Assertion `kernel_data == NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/convert-fully_connected-abort-ee86b6d8.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in fully_connected on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/fully_connected-accepts_invalid-e4c4f3ff.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in fully_connected on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/fully_connected-crash-501ad222.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16
    The output 't4' has 0.2080412954 at [0] where 1.104020596 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-02e9c70d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 3478081280 at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-3eabbbad.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16
    The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-b1afdff5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected.fp16" time="1.407">
      <failure message="The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.">Missing check in fully_connected on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/fully_connected-accepts_invalid-e4c4f3ff.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected.bf16" time="0.164">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected, for node 0 (fully_connected))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected.int32" time="0.223">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected, for node 0 (fully_connected))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected.qint8" time="0.291" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected.quint8" time="0.824">
      <failure message="The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.">Missing check in fully_connected on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/fully_connected-accepts_invalid-e4c4f3ff.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected_sparse.fp32" time="0.541">
      <failure message="The backend aborted (fully-connected-sparse.c:89: create_fully_connected_operator: Assertion `values[filter_id].datatype == xnn_datatype_fp32' failed.) (in create).">Abort in fully_connected_sparse on xnnpack 2024 6e6b9d16
    The backend aborted (fully-connected-sparse.c:89: create_fully_connected_operator: Assertion `values[filter_id].datatype == xnn_datatype_fp32' failed.) (in create).
    xnn-conform replay findings/fully_connected_sparse-abort-02b217c0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected_sparse.fp16" time="0.122">
      <skipped message="unsupported: unsupported_hardware (from xnn_create_runtime_v2)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected_sparse.bf16" time="0.210">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected_sparse.int32" time="0.161">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected_sparse.qint8" time="0.112">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="fully_connected_sparse.quint8" time="0.156">
      <skipped message="unsupported: invalid_parameter (from xnn_define_fully_connected_sparse, for node 0 (fully_connected_sparse))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="batch_matrix_multiply.fp32" time="1.083" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="batch_matrix_multiply.fp16" time="2.211" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="batch_matrix_multiply.bf16" time="0.109">
      <skipped message="unsupported: invalid_parameter (from xnn_define_batch_matrix_multiply, for node 0 (batch_matrix_multiply))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="batch_matrix_multiply.int32" time="0.192">
      <skipped message="unsupported: invalid_parameter (from xnn_define_batch_matrix_multiply, for node 0 (batch_matrix_multiply))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="batch_matrix_multiply.qint8" time="0.176">
      <skipped message="unsupported: invalid_parameter (from xnn_define_batch_matrix_multiply, for node 0 (batch_matrix_multiply))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="batch_matrix_multiply.quint8" time="0.152">
      <skipped message="unsupported: invalid_parameter (from xnn_define_batch_matrix_multiply, for node 0 (batch_matrix_multiply))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="average_pooling_2d.fp32" time="3.393">
      <failure message="The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds. The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).">Wrong result in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-d309d8aa.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/average_pooling_2d-wrong_shape-032e3a9a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in average_pooling_2d on xnnpack 2024 6e6b9d16
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/average_pooling_2d-wrong_status-3186fd97.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="average_pooling_2d.fp16" time="3.404">
      <failure message="The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds. The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).">Wrong result in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-76c3661a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-d309d8aa.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/average_pooling_2d-wrong_shape-032e3a9a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in average_pooling_2d on xnnpack 2024 6e6b9d16
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/average_pooling_2d-wrong_status-3186fd97.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="average_pooling_2d.bf16" time="0.122">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="average_pooling_2d.int32" time="0.156">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="average_pooling_2d.qint8" time="0.242">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="average_pooling_2d.quint8" time="0.261">
      <skipped message="unsupported: invalid_parameter (from xnn_define_average_pooling_2d, for node 0 (average_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="max_pooling_2d.fp32" time="11.592">
      <failure message="In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Wrong result in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-wrong_result-e81bae9f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in max_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/max_pooling_2d-wrong_shape-3e7c19c7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="max_pooling_2d.fp16" time="12.577">
      <failure message="The backend died of SIGSEGV (in invoke, at step 1). In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Crash in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 1).
    xnn-conform replay findings/max_pooling_2d-crash-e9e4c0e5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-wrong_result-e81bae9f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in max_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/max_pooling_2d-wrong_shape-3e7c19c7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="max_pooling_2d.bf16" time="0.520">
      <skipped message="unsupported: invalid_parameter (from xnn_define_max_pooling_2d, for node 0 (max_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="max_pooling_2d.int32" time="0.095">
      <skipped message="unsupported: invalid_parameter (from xnn_define_max_pooling_2d, for node 0 (max_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="max_pooling_2d.qint8" time="22.332">
      <failure message="In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Wrong result in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-wrong_result-e81bae9f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in max_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/max_pooling_2d-wrong_shape-3e7c19c7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="max_pooling_2d.quint8" time="6.423">
      <failure message="The backend died of SIGSEGV (in invoke, at step 1). In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].">Crash in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 1).
    xnn-conform replay findings/max_pooling_2d-crash-e9e4c0e5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-wrong_result-e81bae9f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in max_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/max_pooling_2d-wrong_shape-3e7c19c7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="argmax_pooling_2d.fp32" time="2.264">
      <failure message="The backend aborted (argmax-pooling-2d.c:123: setup_argmax_pooling_operator: Assertion `output_index_data != NULL' failed.) (in setup, at step 0). The backend wrote past the end of 'y1' (in invoke, at step 0). The output 'y1' has the shape [1, 2, 1, 97], not [1, 1, 1, 1].">Abort in argmax_pooling_2d on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend aborted (argmax-pooling-2d.c:123: setup_argmax_pooling_operator: Assertion `output_index_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/argmax_pooling_2d-abort-b11bd100.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Overrun in argmax_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend wrote past the end of 'y1' (in invoke, at step 0).
    xnn-conform replay findings/argmax_pooling_2d-overrun-2208ad80.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in argmax_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The output 'y1' has the shape [1, 2, 1, 97], not [1, 1, 1, 1].
    xnn-conform replay findings/argmax_pooling_2d-wrong_shape-cb075cd9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="argmax_pooling_2d.fp16" time="0.176">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="argmax_pooling_2d.bf16" time="0.237">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="argmax_pooling_2d.int32" time="0.136">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="argmax_pooling_2d.qint8" time="0.196">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="argmax_pooling_2d.quint8" time="0.296">
      <skipped message="unsupported: invalid_parameter (from xnn_define_argmax_pooling_2d, for node 0 (argmax_pooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="unpooling_2d.fp32" time="1.317">
      <failure message="The backend died of SIGSEGV (in invoke, at step 0). The output 'y10' has nan at [0, 0, 1, 6] where 0 is right; 2 of 16 elements are out of bounds.">Crash in unpooling_2d on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/unpooling_2d-crash-c408ffd2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in unpooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The output 'y10' has nan at [0, 0, 1, 6] where 0 is right; 2 of 16 elements are out of bounds.
    xnn-conform replay findings/unpooling_2d-wrong_result-89d9c847.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="unpooling_2d.fp16" time="0.193">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="unpooling_2d.bf16" time="0.129">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="unpooling_2d.int32" time="0.272">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="unpooling_2d.qint8" time="0.244">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="unpooling_2d.quint8" time="0.303">
      <skipped message="unsupported: invalid_parameter (from xnn_define_unpooling_2d, for node 0 (unpooling_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_resize_bilinear_2d.fp32" time="0.639" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_resize_bilinear_2d.fp16" time="24.859">
      <failure message="The backend died of SIGSEGV (in invoke, at step 1). In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds.">Crash in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 1).
    xnn-conform replay findings/static_resize_bilinear_2d-crash-1b8a69c8.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_resize_bilinear_2d-wrong_result-68de0105.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_resize_bilinear_2d.bf16" time="0.194">
      <skipped message="unsupported: invalid_parameter (from xnn_define_static_resize_bilinear_2d, for node 0 (static_resize_bilinear_2d))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_resize_bilinear_2d.int32" time="0.046" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_resize_bilinear_2d.qint8" time="2.063">
      <failure message="In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds.">Wrong result in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_resize_bilinear_2d-wrong_result-68de0105.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="static_resize_bilinear_2d.quint8" time="0.681" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="softmax.fp32" time="0.165" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="softmax.fp16" time="0.490" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="softmax.bf16" time="0.119">
      <skipped message="unsupported: invalid_parameter (from xnn_define_softmax, for node 0 (softmax))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="softmax.int32" time="0.075" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="softmax.qint8" time="0.113">
      <skipped message="unsupported: invalid_parameter (from xnn_define_softmax, for node 0 (softmax))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="softmax.quint8" time="0.119">
      <skipped message="unsupported: invalid_parameter (from xnn_define_softmax, for node 0 (softmax))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="rope.fp32" time="0.162">
      <skipped message="unsupported: unsupported_parameter (node 0 (rope): this library has no xnn_define_rope)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="rope.fp16" time="0.233">
      <skipped message="unsupported: unsupported_parameter (node 0 (rope): this library has no xnn_define_rope)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="rope.bf16" time="0.185">
      <skipped message="unsupported: unsupported_parameter (node 0 (rope): this library has no xnn_define_rope)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="rope.int32" time="0.158">
      <skipped message="unsupported: unsupported_parameter (node 0 (rope): this library has no xnn_define_rope)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="rope.qint8" time="0.194">
      <skipped message="unsupported: unsupported_parameter (node 0 (rope): this library has no xnn_define_rope)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="rope.quint8" time="0.598">
      <skipped message="unsupported: unsupported_parameter (node 0 (rope): this library has no xnn_define_rope)" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="scaled_dot_product_attention.fp32" time="1.663">
      <failure message="The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.">Wrong status in scaled_dot_product_attention on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/scaled_dot_product_attention-wrong_status-c6bfeeb9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="scaled_dot_product_attention.fp16" time="1.076">
      <failure message="The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.">Wrong status in scaled_dot_product_attention on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/scaled_dot_product_attention-wrong_status-c6bfeeb9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="scaled_dot_product_attention.bf16" time="0.334">
      <skipped message="unsupported: invalid_parameter (from xnn_define_scaled_dot_product_attention, for node 0 (scaled_dot_product_attention))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="scaled_dot_product_attention.int32" time="0.060" />
    <testcase classname="xnnpack 2024 6e6b9d16" name="scaled_dot_product_attention.qint8" time="0.410">
      <skipped message="unsupported: invalid_parameter (from xnn_define_scaled_dot_product_attention, for node 0 (scaled_dot_product_attention))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="scaled_dot_product_attention.quint8" time="0.230">
      <skipped message="unsupported: invalid_parameter (from xnn_define_scaled_dot_product_attention, for node 0 (scaled_dot_product_attention))" />
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="graphs" time="1669.640">
      <failure message="The backend aborted (microparams-init.c:1001: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &gt;= 0x1.0p-10f' failed.) (in create). The backend aborted (microparams-init.c:950: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &lt; 0x1.0p+8f' failed.) (in create). The backend aborted (microparams-init.c:948: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &gt;= 0x1.0p-10f' failed.) (in create). The backend aborted (microparams-init.c:1003: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &lt; 0x1.0p+8f' failed.) (in create). The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds. The output 't3' has 0.1278933585 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 'y1' has 2731678720 at [0] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has nan at [] where 3.306077862e-39 is right; 1 of 1 elements are out of bounds. The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime). The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds. The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime). The backend aborted (in create). The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0). The output 'y0' has 6956162560 at [0] where 2 is right; 1 of 1 elements are out of bounds. The output 'y0' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has -2 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1. The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create). The backend reported the shape [1, 1065353217, 1, 1] for 't3' (in reshape, at step 1). The backend corrupted the heap (free(): invalid pointer) (in close). The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0). The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 1). The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0). The backend aborted (fully-connected.c:713: setup_fully_connected_operator: Assertion `kernel_data == NULL' failed.) (in setup, at step 0). The output 'y0' has 0.001968383789 at [0] where 0.001447341056 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch. The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1. The backend reported the shape [1, 1, 3199021484, 1] for 'y0' (in reshape, at step 1). The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The output 't2' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds. The output 't0' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds. The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The output 'y0' has -1 at [] where -0 is right; 1 of 1 elements are out of bounds. The output 'y0' has -1 at [0] where 0 is right; 1 of 1 elements are out of bounds. The output 't0' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds. The output 't1' has 0 at [] where 0.76171875 is right; 1 of 1 elements are out of bounds. In step 1, 'y0' has -2 at [1, 0] where -1 is right; 2 of 4 elements are out of bounds. The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2. The backend aborted (operator-run.c:3150: xnn_run_operator_with_index: Assertion `op-&gt;compute[i].range[2] != 0' failed.) (in invoke, at step 0). The backend died of SIGFPE (in reshape, at step 0). The backend wrote past the end of 'y1' (in invoke, at step 0). The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0). The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch. The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1. The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime). The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime). The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend died of SIGFPE (in invoke, at step 0). The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts. In step 1, 'y0' has 255 at [0, 1, 1] where 220 is right; 1 of 4 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in close). The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime). The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2. The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. The backend corrupted the heap (free(): invalid pointer) (in close). In step 1, 't2' has 6956162560 at [0] where 2 is right; 1 of 1 elements are out of bounds. The output 't4' has 0.2080412954 at [0] where 1.104020596 is right; 1 of 1 elements are out of bounds. In step 1, 'y0' has 3478081280 at [0] where 0 is right; 1 of 1 elements are out of bounds. The output 'y0' has 3478081280 at [0] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in close). The backend corrupted the heap (free(): invalid pointer) (in close). The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0). The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds. In step 1, 't3' has -0.7625584602 at [1, 0, 2, 0] where 0.8414709568 is right; 6 of 24 elements are out of bounds. In step 1, 't2' has 55 at [1, 0] where 0 is right; 1 of 4 elements are out of bounds. The backend aborted (microparams-init.c:791: xnn_init_qs8_lrelu_scalar_params: Assertion `positive_scale &gt;= 0x1.0p-8f' failed.) (in create). The backend aborted (microparams-init.c:827: xnn_init_qu8_lrelu_scalar_params: Assertion `fabsf(negative_scale) &gt;= 0x1.0p-8f' failed.) (in create). The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime). The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs. In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The output 'y0' has nan at [] where 0 is right; 1 of 1 elements are out of bounds. The backend aborted (microparams-init.c:1052: xnn_init_qu8_mul_minmax_scalar_params: Assertion `product_output_scale &gt;= 0x1.0p-16f' failed.) (in create). The backend aborted (microparams-init.c:1119: xnn_init_qs8_mul_minmax_scalar_params: Assertion `product_output_scale &lt; 0x1.0p+8f' failed.) (in create). In step 1, 'y2' has -3 at [1, 0] where -2 is right; 2 of 4 elements are out of bounds. In step 1, 't1' has -1 at [1, 0] where 0 is right; 2 of 4 elements are out of bounds. The output 't1' has 0 at [] where -1 is right; 1 of 1 elements are out of bounds. The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create). The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds. The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in close). The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds. The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0). In step 1, 't1' has 1 at [1, 0] where 0 is right; 2 of 4 elements are out of bounds. The output 't10' has 1 at [0] where 0 is right; 5 of 6 elements are out of bounds. In step 2, 'y0' has -1 at [1, 0, 0, 0] where -0 is right; 32 of 192 elements are out of bounds. The backend corrupted the heap (free(): invalid pointer) (in close). The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1. The output 't2' has 1 at [4, 4] where 0 is right; 1 of 35 elements are out of bounds. The backend did not return (in invoke, at step 0). The output 'y0' has 0 at [2, 42] where -1 is right; 1 of 129 elements are out of bounds. The backend did not return (in invoke, at step 0). The backend corrupted the heap (free(): invalid pointer) (in close). The output 't9' has 205 at [1, 5, 4, 0] where 255 is right; 1 of 210 elements are out of bounds. The output 'y1' has 3478081280 at [0] where 1 is right; 1 of 1 elements are out of bounds. In step 1, 't4' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds. The output 't0' has -1 at [] where -0 is right; 1 of 1 elements are out of bounds. The backend died of SIGSEGV (in invoke, at step 1). In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds. The backend accepts the invalid step 0: node 0 (static_sum): axis -3 is outside 't0' of shape [1, 1]. In step 1, 't1' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds. The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape []. The output 't3' has 1 at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds. In step 1, 't7' has -2 at [1, 0] where -1 is right; 2 of 4 elements are out of bounds. The backend died of SIGSEGV (in invoke, at step 0). The backend died of SIGSEGV (in invoke, at step 0). The output 'y10' has nan at [0, 0, 1, 6] where 0 is right; 2 of 16 elements are out of bounds. The output 't7' has the shape [0, 1, 1, 1], not [0, 1, 4, 1].">Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1001: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &gt;= 0x1.0p-10f' failed.) (in create).
    xnn-conform replay findings/add-abort-0a40c812.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:950: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &lt; 0x1.0p+8f' failed.) (in create).
    xnn-conform replay findings/add-abort-2a81af27.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:948: xnn_init_qu8_add_minmax_scalar_params: Assertion `abs_b_output_scale &gt;= 0x1.0p-10f' failed.) (in create).
    xnn-conform replay findings/add-abort-df8c3ad0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in add on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1003: xnn_init_qs8_add_minmax_scalar_params: Assertion `abs_a_output_scale &lt; 0x1.0p+8f' failed.) (in create).
    xnn-conform replay findings/add-abort-f6feb929.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in add on xnnpack 2024 6e6b9d16 (needs threads)
    The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-987bdba3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in atan2, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't3' has 0.1278933585 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-clamp-wrong_result-4e352924.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in atan2, negate, fully_connected on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y1' has 2731678720 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-negate-wrong_result-68efe836.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in atan2 on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [] where 3.306077862e-39 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/atan2-wrong_result-a778eceb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in average_pooling_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/average_pooling_2d-clamp-wrong_status-7a5636f7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in average_pooling_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/average_pooling_2d-clamp-wrong_status-cd5ba92b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 30.234375 at [0, 1, 0, 0] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-76c3661a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has -inf at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/average_pooling_2d-wrong_result-d309d8aa.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/average_pooling_2d-wrong_shape-032e3a9a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in average_pooling_2d on xnnpack 2024 6e6b9d16
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/average_pooling_2d-wrong_status-3186fd97.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend aborted (in create).
    xnn-conform replay findings/clamp-abort-6130d5b0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in clamp, negate, fully_connected on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y0' has 6956162560 at [0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-negate-wrong_result-b59551a0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in clamp on xnnpack 2024 6e6b9d16
    The output 'y0' has -2147483648 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-wrong_result-010c9c63.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y0' has -2 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-wrong_result-687ee8d7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in concatenate on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.
    xnn-conform replay findings/concatenate-accepts_invalid-a8c0b405.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in convert on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:948: xnn_subgraph_rewrite_for_fp16: Assertion `value-&gt;datatype == xnn_datatype_fp32' failed.) (in create).
    xnn-conform replay findings/convert-abort-d7144783.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Garbage shape in convert, convolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend reported the shape [1, 1065353217, 1, 1] for 't3' (in reshape, at step 1).
    xnn-conform replay findings/convert-convolution_2d-garbage_shape-580f48d2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, convolution_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/convert-convolution_2d-heap_corruption-99342f5d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, convolution_2d on xnnpack 2024 6e6b9d16
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0).
    xnn-conform replay findings/convert-convolution_2d-heap_corruption-beb1a925.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, deconvolution_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 1).
    xnn-conform replay findings/convert-deconvolution_2d-heap_corruption-0c296264.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0).
    xnn-conform replay findings/convert-deconvolution_2d-heap_corruption-c1ffa212.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in convert, fully_connected, add on xnnpack 2024 6e6b9d16
    The backend aborted (fully-connected.c:713: setup_fully_connected_operator: Assertion `kernel_data == NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/convert-fully_connected-abort-ee86b6d8.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convert, fully_connected on xnnpack 2024 6e6b9d16
    The output 'y0' has 0.001968383789 at [0] where 0.001447341056 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convert-fully_connected-wrong_result-dbc1dea2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch.
    xnn-conform replay findings/convolution_2d-accepts_invalid-1f45f0f5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/convolution_2d-accepts_invalid-9c950fe6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Garbage shape in convolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend reported the shape [1, 1, 3199021484, 1] for 'y0' (in reshape, at step 1).
    xnn-conform replay findings/convolution_2d-clamp-garbage_shape-defd1587.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in convolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/convolution_2d-clamp-wrong_status-515eb6ae.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d, copysign on xnnpack 2024 6e6b9d16
    The output 't2' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-copysign-wrong_result-80b3222a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d, global_average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 't0' has 0 at [0, 0, 0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-global_average_pooling_2d-wrong_result-5f21f6ee.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-wrong_result-bfa9218d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in convolution_2d on xnnpack 2024 6e6b9d16
    The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/convolution_2d-wrong_shape-1fb25ad7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in copy, abs, negate on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y0' has -1 at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/copy-abs-wrong_result-5233bc75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in copy, maximum, negate on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y0' has -1 at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/copy-maximum-wrong_result-2d430e8f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in copy, static_mean on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't0' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/copy-static_mean-wrong_result-0f09231f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in copy, tanh on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't1' has 0 at [] where 0.76171875 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/copy-tanh-wrong_result-34c35585.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in cosine, maximum, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 'y0' has -2 at [1, 0] where -1 is right; 2 of 4 elements are out of bounds.
    xnn-conform replay findings/cosine-maximum-wrong_result-b02744ed.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-a995c1e2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in deconvolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend aborted (operator-run.c:3150: xnn_run_operator_with_index: Assertion `op-&gt;compute[i].range[2] != 0' failed.) (in invoke, at step 0).
    xnn-conform replay findings/deconvolution_2d-clamp-abort-5a41456a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in deconvolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend died of SIGFPE (in reshape, at step 0).
    xnn-conform replay findings/deconvolution_2d-clamp-crash-a286420e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Overrun in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend wrote past the end of 'y1' (in invoke, at step 0).
    xnn-conform replay findings/deconvolution_2d-overrun-46e657b3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in deconvolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/deconvolution_2d-wrong_shape-a9c9222f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch.
    xnn-conform replay findings/depthwise_convolution_2d-accepts_invalid-01dfe516.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/depthwise_convolution_2d-accepts_invalid-48e0f652.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in depthwise_convolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/depthwise_convolution_2d-clamp-wrong_status-35fd4d37.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in depthwise_convolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/depthwise_convolution_2d-clamp-wrong_status-574a750c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in depthwise_convolution_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/depthwise_convolution_2d-clamp-wrong_status-95936822.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/depthwise_convolution_2d-wrong_result-415add36.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/depthwise_convolution_2d-wrong_shape-a169dce2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in divide on xnnpack 2024 6e6b9d16
    The backend died of SIGFPE (in invoke, at step 0).
    xnn-conform replay findings/divide-crash-6082e653.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in even_split on xnnpack 2024 6e6b9d16
    The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts.
    xnn-conform replay findings/even_split-abort-88af1d45.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in even_split, add, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 'y0' has 255 at [0, 1, 1] where 220 is right; 1 of 4 elements are out of bounds.
    xnn-conform replay findings/even_split-add-wrong_result-1bd9f0be.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in even_split, static_expand_dims, concatenate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/even_split-static_expand_dims-heap_corruption-bd7409b8.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in even_split on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with invalid_state (from xnn_invoke_runtime).
    xnn-conform replay findings/even_split-wrong_status-3af8e7ae.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in fully_connected on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/fully_connected-accepts_invalid-e4c4f3ff.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in fully_connected, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/fully_connected-clamp-wrong_status-f2db721f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in fully_connected, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/fully_connected-negate-heap_corruption-1b6a3cd9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected, square, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 't2' has 6956162560 at [0] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-square-wrong_result-b451bd20.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16
    The output 't4' has 0.2080412954 at [0] where 1.104020596 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-02e9c70d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 3478081280 at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-3eabbbad.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16
    The output 'y0' has 3478081280 at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-7ef804b1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in fully_connected on xnnpack 2024 6e6b9d16
    The output 't1' has 0 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/fully_connected-wrong_result-b1afdff5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-0fb952a5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in hardswish, convert, sine on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 't3' has -0.7625584602 at [1, 0, 2, 0] where 0.8414709568 is right; 6 of 24 elements are out of bounds.
    xnn-conform replay findings/hardswish-convert-wrong_result-94e5af24.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in hardswish, maximum on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 't2' has 55 at [1, 0] where 0 is right; 1 of 4 elements are out of bounds.
    xnn-conform replay findings/hardswish-maximum-wrong_result-5941dac0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:791: xnn_init_qs8_lrelu_scalar_params: Assertion `positive_scale &gt;= 0x1.0p-8f' failed.) (in create).
    xnn-conform replay findings/leaky_relu-abort-6f0cee76.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:827: xnn_init_qu8_lrelu_scalar_params: Assertion `fabsf(negative_scale) &gt;= 0x1.0p-8f' failed.) (in create).
    xnn-conform replay findings/leaky_relu-abort-847da2e4.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in max_pooling_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses the valid step 0 with out_of_memory (from xnn_reshape_runtime).
    xnn-conform replay findings/max_pooling_2d-clamp-wrong_status-4509889d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in max_pooling_2d, clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend refuses this valid graph with invalid_parameter, yet runs it once its intermediate values are outputs.
    xnn-conform replay findings/max_pooling_2d-clamp-wrong_status-f8c942a2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 1 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/max_pooling_2d-wrong_result-e81bae9f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in max_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/max_pooling_2d-wrong_shape-3e7c19c7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in modulus on xnnpack 2024 6e6b9d16 (needs threads)
    The output 'y0' has nan at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/modulus-wrong_result-18df021e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in multiply on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1052: xnn_init_qu8_mul_minmax_scalar_params: Assertion `product_output_scale &gt;= 0x1.0p-16f' failed.) (in create).
    xnn-conform replay findings/multiply-abort-012fe67d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in multiply on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:1119: xnn_init_qs8_mul_minmax_scalar_params: Assertion `product_output_scale &lt; 0x1.0p+8f' failed.) (in create).
    xnn-conform replay findings/multiply-abort-2b4d6e88.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in multiply, add, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 'y2' has -3 at [1, 0] where -2 is right; 2 of 4 elements are out of bounds.
    xnn-conform replay findings/multiply-add-wrong_result-9a1a8cfb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in multiply, subtract on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 't1' has -1 at [1, 0] where 0 is right; 2 of 4 elements are out of bounds.
    xnn-conform replay findings/multiply-subtract-wrong_result-402ffcee.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in negate on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't1' has 0 at [] where -1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/negate-wrong_result-68f527c1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in pow on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create).
    xnn-conform replay findings/pow-abort-0dca57ca.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in pow on xnnpack 2024 6e6b9d16 (needs threads)
    The output 'y0' has nan at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-279d9ccc.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in reciprocal_square_root, multiply, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/reciprocal_square_root-multiply-heap_corruption-b236152e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in scaled_dot_product_attention on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/scaled_dot_product_attention-wrong_status-c6bfeeb9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in sign on xnnpack 2024 6e6b9d16
    The output 'y0' has -1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/sign-wrong_result-d918a67d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in squared_difference on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 't1' has 1 at [1, 0] where 0 is right; 2 of 4 elements are out of bounds.
    xnn-conform replay findings/squared_difference-wrong_result-39799d3e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_constant_pad, copy on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't10' has 1 at [0] where 0 is right; 5 of 6 elements are out of bounds.
    xnn-conform replay findings/static_constant_pad-copy-wrong_result-dfb8dabd.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_constant_pad, depthwise_convolution_2d, negate, static_reshape on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 2, 'y0' has -1 at [1, 0, 0, 0] where -0 is right; 32 of 192 elements are out of bounds.
    xnn-conform replay findings/static_constant_pad-depthwise_convolution_2d-wrong_result-bc1af4d7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in static_constant_pad, maximum on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/static_constant_pad-maximum-heap_corruption-dd83b5ed.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in static_expand_dims on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-accepts_invalid-39cd6a21.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_expand_dims, clamp, multiply on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The output 't2' has 1 at [4, 4] where 0 is right; 1 of 35 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-clamp-wrong_result-d3c8035f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Hang in static_expand_dims, convert, subtract on xnnpack 2024 6e6b9d16 (needs fusion, history, threads)
    The backend did not return (in invoke, at step 0).
    xnn-conform replay findings/static_expand_dims-convert-hang-8ce9210f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_expand_dims, divide, subtract on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The output 'y0' has 0 at [2, 42] where -1 is right; 1 of 129 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-divide-wrong_result-77c714a9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Hang in static_expand_dims, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend did not return (in invoke, at step 0).
    xnn-conform replay findings/static_expand_dims-negate-hang-e3cee62a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in static_expand_dims, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/static_expand_dims-negate-heap_corruption-3078ff6d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_expand_dims, static_reshape, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The output 't9' has 205 at [1, 5, 4, 0] where 255 is right; 1 of 210 elements are out of bounds.
    xnn-conform replay findings/static_expand_dims-static_reshape-wrong_result-0a9a5d3c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_mean, fully_connected on xnnpack 2024 6e6b9d16
    The output 'y1' has 3478081280 at [0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_mean-fully_connected-wrong_result-e83aee07.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_mean on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 't4' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_mean-wrong_result-3c909955.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_reshape, negate, copy on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't0' has -1 at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_reshape-negate-wrong_result-ba65df22.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 1).
    xnn-conform replay findings/static_resize_bilinear_2d-crash-1b8a69c8.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_resize_bilinear_2d-wrong_result-68de0105.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in static_sum on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_sum): axis -3 is outside 't0' of shape [1, 1].
    xnn-conform replay findings/static_sum-accepts_invalid-81986f6d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_sum on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 't1' has 0 at [0, 0] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_sum-wrong_result-88a4841f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_transpose, copy on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 't3' has 1 at [0, 0, 0, 0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/static_transpose-copy-wrong_result-db7319e2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in subtract on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 't7' has -2 at [1, 0] where -1 is right; 2 of 4 elements are out of bounds.
    xnn-conform replay findings/subtract-wrong_result-ba2e7408.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in unpooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/unpooling_2d-crash-370c0a1d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in unpooling_2d on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in invoke, at step 0).
    xnn-conform replay findings/unpooling_2d-crash-c408ffd2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in unpooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The output 'y10' has nan at [0, 0, 1, 6] where 0 is right; 2 of 16 elements are out of bounds.
    xnn-conform replay findings/unpooling_2d-wrong_result-89d9c847.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in unpooling_2d on xnnpack 2024 6e6b9d16
    The output 't7' has the shape [0, 1, 1, 1], not [0, 1, 4, 1].
    xnn-conform replay findings/unpooling_2d-wrong_shape-ba1c1d8b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
    <testcase classname="xnnpack 2024 6e6b9d16" name="invalid" time="206.529">
      <failure message="The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds. The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds. The backend accepts this invalid graph: node 0 (average_pooling_2d): 'x0' is fp16 but 'y0' is fp32. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (average_pooling_2d): 'x0' must have rank 4, but its shape is []. The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0). The backend aborted (in create) instead of refusing: node 0 (clamp): 't1' is read before any node writes it. The output 'y0' has -2 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (concatenate): 'stray' is read before any node writes it. The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0) instead of refusing: node 1 (convolution_2d): 't0' needs num_nonbatch_dims 3, not 2. The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 1). The backend aborted (f16-rminmax-avx512skx-u64-acc4.c:24: xnn_f16_rminmax_ukernel__avx512skx_u64_acc4: Assertion `batch != 0' failed.) (in invoke, at step 0) instead of refusing: node 1 (fully_connected): 't0' needs num_nonbatch_dims 1, not 2. The backend aborted (qu8-dwconv-9p32c-minmax-fp32-avx512skx-mul32.c:52: xnn_qu8_dwconv_minmax_fp32_ukernel_9p32c__avx512skx_mul32: Assertion `i1 != NULL' failed.) (in invoke, at step 0) instead of refusing: node 0 (convolution_2d): the 1x1 pixels of 'x0', with their padding, are fewer than the window's span of 1x2. The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch. The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (convolution_2d): the parameters ask for 'c0' of shape [52, 21, 1, 1], not [52, 1, 1]. The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds. The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create) instead of refusing: node 1 (copy): 'y0' is written twice. The output 'y0' has -1 at [] where -0 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: 'x0' has rank 7, above 6. The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch. The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2. The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 0 (deconvolution_2d): padding of 1 crops away the whole height, 1, of the output. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (depth_to_space_2d): 'x0' must have rank 4, but its shape is [3]. The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0). The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch. The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (depthwise_convolution_2d): 'x0' must have rank 4, but its shape is [3]. The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts. The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend accepts this invalid graph: node 0 (fully_connected): the filter 'c0' needs zero point 0, not -3. The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2. The backend died of SIGSEGV (in create). The backend corrupted the heap (free(): invalid pointer) (in close). The backend wrote past the end of 't0' (in invoke, at step 0) instead of refusing: node 0 (fully_connected): the bias 'c1' must have the shape [2], not [1]. The backend corrupted the heap (free(): invalid pointer) (in close). The backend corrupted the heap (free(): invalid pointer) (in close). The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0). The backend accepts this invalid graph: node 0 (global_sum_pooling_1d): 'x0' is fp16 but 'y0' is bf16. The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds. The backend aborted (microparams-init.c:825: xnn_init_qu8_lrelu_scalar_params: Assertion `negative_scale &lt;= 0x1.0p+7f' failed.) (in create) instead of refusing: node 0 (leaky_relu): negative_slope must be finite, not nan. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (max_pooling_2d): the 1x1 pixels of 'x0', with their padding, are fewer than the window's span of 1x103. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (max_pooling_2d): 'x0' must have rank 4, but its shape is []. The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1]. The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds. The backend aborted (unary.c:300: setup_unary_operator: Assertion `input_data != NULL' failed.) (in setup, at step 0) instead of refusing: node 0 (reciprocal_square_root): 'stray' is read before any node writes it. The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend aborted (softmax.c:65: reshape_softmax_operator: Assertion `num_input_dims &gt; 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (softmax): 'x0' must have rank 1 to 6, but its shape is []. The backend aborted (softmax.c:65: reshape_softmax_operator: Assertion `num_input_dims &gt; 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (softmax): 'x0' is fp16 but 'y0' is fp32. The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (space_to_depth_2d): 'x0' must have rank 4, but its shape is []. The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0). In step 1, 't2' has 0 at [0, 0] where 127 is right; 1 of 1 elements are out of bounds. The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1. The backend corrupted the heap (free(): invalid pointer) (in close). The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend accepts this invalid graph: node 0 (static_resize_bilinear_2d): 'x0' is qint8 but 'y0' is fp16. The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (static_resize_bilinear_2d): 'x0' must have rank 4, but its shape is [4]. In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds. The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes. The backend aborted (static-slice.c:77: reshape_slice_operator: Assertion `num_dims == opdata-&gt;shape2.num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_slice): offsets and sizes must not be empty. The backend aborted (static-slice.c:77: reshape_slice_operator: Assertion `num_dims == opdata-&gt;shape2.num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_slice): offsets has 7 entries, but the greatest rank is 6. The backend aborted (static-slice.c:77: reshape_slice_operator: Assertion `num_dims == opdata-&gt;shape2.num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_slice): offsets has 1 entries, but 'x0' has the shape []. The backend accepts this invalid graph: node 0 (static_slice): size 0 takes all of axis 1, so its offset must be 0, not 1. The backend accepts the invalid step 0: node 0 (static_sum): axis -3 is outside 't0' of shape [1, 1]. The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape []. The backend aborted (unpooling-2d.c:36: create_unpooling_operator: Assertion `channel_dim == values[node-&gt;inputs[1]].shape.dim[3]' failed.) (in create) instead of refusing: node 0 (unpooling_2d): the index 'x1' must be int32, not qint8. The backend accepts the invalid step 0: node 0 (unpooling_2d): padding of 9 crops away the whole width, 3, of the output.">Wrong result in add on xnnpack 2024 6e6b9d16
    The output 'y0' has 1 at [] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-1eae9e75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in add on xnnpack 2024 6e6b9d16 (needs threads)
    The output 't1' has nan at [] where 2 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/add-wrong_result-987bdba3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in average_pooling_2d on xnnpack 2024 6e6b9d16
    The backend accepts this invalid graph: node 0 (average_pooling_2d): 'x0' is fp16 but 'y0' is fp32.
    xnn-conform replay findings/average_pooling_2d-accepts_invalid-a7b17a8b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in average_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (average_pooling_2d): 'x0' must have rank 4, but its shape is [].
    xnn-conform replay findings/average_pooling_2d-crash-ddc4ba53.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in average_pooling_2d on xnnpack 2024 6e6b9d16
    The output 't0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/average_pooling_2d-wrong_shape-032e3a9a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in average_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/average_pooling_2d-wrong_status-c0f90895.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in clamp on xnnpack 2024 6e6b9d16
    The backend aborted (memory-planner.c:252: xnn_plan_value_allocation_tracker: Assertion `tracker-&gt;usage[reuse_id].alloc_offset != SIZE_MAX' failed.) (in reshape, at step 0).
    xnn-conform replay findings/clamp-abort-e1e69f44.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in clamp, static_expand_dims on xnnpack 2024 6e6b9d16 (needs fusion)
    The backend aborted (in create) instead of refusing: node 0 (clamp): 't1' is read before any node writes it.
    xnn-conform replay findings/clamp-static_expand_dims-abort-7e77befc.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in clamp on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y0' has -2 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/clamp-wrong_result-687ee8d7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in concatenate on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (concatenate): 'c0' of shape [] and 'c1' of shape [1, 1] may differ only in axis 1.
    xnn-conform replay findings/concatenate-accepts_invalid-a8c0b405.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in concatenate on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (concatenate): 'stray' is read before any node writes it.
    xnn-conform replay findings/concatenate-crash-0b575760.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, convolution_2d on xnnpack 2024 6e6b9d16
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 0) instead of refusing: node 1 (convolution_2d): 't0' needs num_nonbatch_dims 3, not 2.
    xnn-conform replay findings/convert-convolution_2d-heap_corruption-2c0d1425.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in convert, deconvolution_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in reshape, at step 1).
    xnn-conform replay findings/convert-deconvolution_2d-heap_corruption-0c296264.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in convert, fully_connected on xnnpack 2024 6e6b9d16
    The backend aborted (f16-rminmax-avx512skx-u64-acc4.c:24: xnn_f16_rminmax_ukernel__avx512skx_u64_acc4: Assertion `batch != 0' failed.) (in invoke, at step 0) instead of refusing: node 1 (fully_connected): 't0' needs num_nonbatch_dims 1, not 2.
    xnn-conform replay findings/convert-fully_connected-abort-6284ed5e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in convolution_2d on xnnpack 2024 6e6b9d16
    The backend aborted (qu8-dwconv-9p32c-minmax-fp32-avx512skx-mul32.c:52: xnn_qu8_dwconv_minmax_fp32_ukernel_9p32c__avx512skx_mul32: Assertion `i1 != NULL' failed.) (in invoke, at step 0) instead of refusing: node 0 (convolution_2d): the 1x1 pixels of 'x0', with their padding, are fewer than the window's span of 1x2.
    xnn-conform replay findings/convolution_2d-abort-60216017.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch.
    xnn-conform replay findings/convolution_2d-accepts_invalid-1f45f0f5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (convolution_2d): 'x0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/convolution_2d-accepts_invalid-9c950fe6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in convolution_2d on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (convolution_2d): the parameters ask for 'c0' of shape [52, 21, 1, 1], not [52, 1, 1].
    xnn-conform replay findings/convolution_2d-crash-9f053f0d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 79 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/convolution_2d-wrong_result-bfa9218d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in convolution_2d on xnnpack 2024 6e6b9d16
    The output 't3' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/convolution_2d-wrong_shape-1fb25ad7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in copy on xnnpack 2024 6e6b9d16
    The backend aborted (subgraph.c:288: xnn_subgraph_analyze_consumers_and_producers: Assertion `xnn_value_is_persistent(&amp;subgraph-&gt;values[output_id]) || subgraph-&gt;values[output_id].producer == XNN_INVALID_NODE_ID' failed.) (in create) instead of refusing: node 1 (copy): 'y0' is written twice.
    xnn-conform replay findings/copy-abort-a3a86361.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in copy, abs, negate on xnnpack 2024 6e6b9d16 (needs fusion)
    The output 'y0' has -1 at [] where -0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/copy-abs-wrong_result-5233bc75.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in cube_root on xnnpack 2024 6e6b9d16 (needs history)
    The backend accepts the invalid step 0: 'x0' has rank 7, above 6.
    xnn-conform replay findings/cube_root-accepts_invalid-d5d04e0f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-6349b660.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (deconvolution_2d): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/deconvolution_2d-accepts_invalid-a995c1e2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in deconvolution_2d on xnnpack 2024 6e6b9d16
    The backend died of SIGFPE (in reshape, at step 0) instead of refusing: node 0 (deconvolution_2d): padding of 1 crops away the whole height, 1, of the output.
    xnn-conform replay findings/deconvolution_2d-crash-a5415497.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in deconvolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/deconvolution_2d-wrong_shape-a9c9222f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in depth_to_space_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (depth_to_space_2d): 'x0' must have rank 4, but its shape is [3].
    xnn-conform replay findings/depth_to_space_2d-crash-e3f11037.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Garbage shape in depth_to_space_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 4] for 'y0' (in reshape, at step 0).
    xnn-conform replay findings/depth_to_space_2d-garbage_shape-266e8775.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in depth_to_space_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/depth_to_space_2d-wrong_status-32f066b5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 'x0' of shape [1, 1, 1, 0] has an empty dimension that is not a batch.
    xnn-conform replay findings/depthwise_convolution_2d-accepts_invalid-01dfe516.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (depthwise_convolution_2d): 't0' has 2 channels, but the filter takes 1.
    xnn-conform replay findings/depthwise_convolution_2d-accepts_invalid-48e0f652.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in depthwise_convolution_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (depthwise_convolution_2d): 'x0' must have rank 4, but its shape is [3].
    xnn-conform replay findings/depthwise_convolution_2d-crash-56d1808f.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has 0 at [0, 0, 0, 0] where 11 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/depthwise_convolution_2d-wrong_result-415add36.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in depthwise_convolution_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/depthwise_convolution_2d-wrong_shape-a169dce2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in even_split on xnnpack 2024 6e6b9d16
    The backend aborted (even-split.c:142: reshape_even_split_operator_helper: Assertion `input_stride % num_splits == 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (even_split): axis 1 of 't0' has size 1, which is not 2 equal parts.
    xnn-conform replay findings/even_split-abort-88af1d45.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in even_split on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/even_split-wrong_status-516c6ff0.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in fully_connected on xnnpack 2024 6e6b9d16
    The backend accepts this invalid graph: node 0 (fully_connected): the filter 'c0' needs zero point 0, not -3.
    xnn-conform replay findings/fully_connected-accepts_invalid-d6110dc4.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in fully_connected on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (fully_connected): 'x0' has 1 channels, but the filter takes 2.
    xnn-conform replay findings/fully_connected-accepts_invalid-e4c4f3ff.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in fully_connected on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in create).
    xnn-conform replay findings/fully_connected-crash-501ad222.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in fully_connected, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/fully_connected-negate-heap_corruption-1b6a3cd9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Overrun in fully_connected on xnnpack 2024 6e6b9d16
    The backend wrote past the end of 't0' (in invoke, at step 0) instead of refusing: node 0 (fully_connected): the bias 'c1' must have the shape [2], not [1].
    xnn-conform replay findings/fully_connected-overrun-2f089898.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-0fb952a5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in global_average_pooling_1d on xnnpack 2024 6e6b9d16 (needs history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/global_average_pooling_1d-heap_corruption-ad0b2e12.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend aborted (static-reduce.c:241: setup_reduce_operator: Assertion `output_data != NULL' failed.) (in setup, at step 0).
    xnn-conform replay findings/global_sum_pooling_1d-abort-ac7dc7f3.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The backend accepts this invalid graph: node 0 (global_sum_pooling_1d): 'x0' is fp16 but 'y0' is bf16.
    xnn-conform replay findings/global_sum_pooling_1d-accepts_invalid-336ef74a.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in global_sum_pooling_1d on xnnpack 2024 6e6b9d16
    The output 'y0' has nan at [0] where 0 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/global_sum_pooling_1d-wrong_result-61a311e1.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in leaky_relu on xnnpack 2024 6e6b9d16
    The backend aborted (microparams-init.c:825: xnn_init_qu8_lrelu_scalar_params: Assertion `negative_scale &lt;= 0x1.0p+7f' failed.) (in create) instead of refusing: node 0 (leaky_relu): negative_slope must be finite, not nan.
    xnn-conform replay findings/leaky_relu-abort-ee0ab2b2.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in max_pooling_2d on xnnpack 2024 6e6b9d16
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (max_pooling_2d): the 1x1 pixels of 'x0', with their padding, are fewer than the window's span of 1x103.
    xnn-conform replay findings/max_pooling_2d-crash-a9199817.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in max_pooling_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (max_pooling_2d): 'x0' must have rank 4, but its shape is [].
    xnn-conform replay findings/max_pooling_2d-crash-de6e62dd.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong shape in max_pooling_2d on xnnpack 2024 6e6b9d16
    The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
    xnn-conform replay findings/max_pooling_2d-wrong_shape-3e7c19c7.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in modulus on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/modulus-wrong_status-283aab4c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in negate on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/negate-wrong_status-0fa1e0c6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in pow on xnnpack 2024 6e6b9d16
    The output 'y0' has 32 at [] where 1 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/pow-wrong_result-d3015f7c.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in reciprocal_square_root on xnnpack 2024 6e6b9d16 (needs history)
    The backend aborted (unary.c:300: setup_unary_operator: Assertion `input_data != NULL' failed.) (in setup, at step 0) instead of refusing: node 0 (reciprocal_square_root): 'stray' is read before any node writes it.
    xnn-conform replay findings/reciprocal_square_root-abort-cecf881b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in scaled_dot_product_attention on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 0 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/scaled_dot_product_attention-wrong_status-c6bfeeb9.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in softmax on xnnpack 2024 6e6b9d16
    The backend aborted (softmax.c:65: reshape_softmax_operator: Assertion `num_input_dims &gt; 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (softmax): 'x0' must have rank 1 to 6, but its shape is [].
    xnn-conform replay findings/softmax-abort-c5627dd5.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in softmax on xnnpack 2024 6e6b9d16
    The backend aborted (softmax.c:65: reshape_softmax_operator: Assertion `num_input_dims &gt; 0' failed.) (in reshape, at step 0) instead of refusing: node 0 (softmax): 'x0' is fp16 but 'y0' is fp32.
    xnn-conform replay findings/softmax-abort-f8c3f705.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in softmax on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/softmax-wrong_status-ff654088.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in space_to_depth_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (space_to_depth_2d): 'x0' must have rank 4, but its shape is [].
    xnn-conform replay findings/space_to_depth_2d-crash-8cfe814e.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Garbage shape in space_to_depth_2d on xnnpack 2024 6e6b9d16
    The backend reported the shape [0, 140117825439488, 0, 1] for 't3' (in reshape, at step 0).
    xnn-conform replay findings/space_to_depth_2d-garbage_shape-7bc1dfcf.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in square, static_mean on xnnpack 2024 6e6b9d16 (needs fusion, history)
    In step 1, 't2' has 0 at [0, 0] where 127 is right; 1 of 1 elements are out of bounds.
    xnn-conform replay findings/square-static_mean-wrong_result-35ab0b89.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in static_expand_dims on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_expand_dims): new_axes [4] must increase and stay below the output's rank, 1.
    xnn-conform replay findings/static_expand_dims-accepts_invalid-39cd6a21.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Heap corruption in static_expand_dims, negate on xnnpack 2024 6e6b9d16 (needs fusion, history)
    The backend corrupted the heap (free(): invalid pointer) (in close).
    xnn-conform replay findings/static_expand_dims-negate-heap_corruption-3078ff6d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in static_expand_dims on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/static_expand_dims-wrong_status-c596fe06.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16
    The backend accepts this invalid graph: node 0 (static_resize_bilinear_2d): 'x0' is qint8 but 'y0' is fp16.
    xnn-conform replay findings/static_resize_bilinear_2d-accepts_invalid-382a97d6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Crash in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend died of SIGSEGV (in invoke, at step 0) instead of refusing: node 0 (static_resize_bilinear_2d): 'x0' must have rank 4, but its shape is [4].
    xnn-conform replay findings/static_resize_bilinear_2d-crash-152a67bc.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong result in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    In step 1, 'y0' has 0 at [0, 0, 0, 1] where 2 is right; 1 of 2 elements are out of bounds.
    xnn-conform replay findings/static_resize_bilinear_2d-wrong_result-68de0105.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Wrong status in static_resize_bilinear_2d on xnnpack 2024 6e6b9d16 (needs history)
    The backend refuses the valid step 1 with invalid_parameter, yet runs it on a new runtime declared with that step's shapes.
    xnn-conform replay findings/static_resize_bilinear_2d-wrong_status-3071703b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in static_slice on xnnpack 2024 6e6b9d16
    The backend aborted (static-slice.c:77: reshape_slice_operator: Assertion `num_dims == opdata-&gt;shape2.num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_slice): offsets and sizes must not be empty.
    xnn-conform replay findings/static_slice-abort-1f663a92.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in static_slice on xnnpack 2024 6e6b9d16
    The backend aborted (static-slice.c:77: reshape_slice_operator: Assertion `num_dims == opdata-&gt;shape2.num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_slice): offsets has 7 entries, but the greatest rank is 6.
    xnn-conform replay findings/static_slice-abort-9c4b04e6.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in static_slice on xnnpack 2024 6e6b9d16
    The backend aborted (static-slice.c:77: reshape_slice_operator: Assertion `num_dims == opdata-&gt;shape2.num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_slice): offsets has 1 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_slice-abort-9ddbeb2b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in static_slice on xnnpack 2024 6e6b9d16
    The backend accepts this invalid graph: node 0 (static_slice): size 0 takes all of axis 1, so its offset must be 0, not 1.
    xnn-conform replay findings/static_slice-accepts_invalid-e5d8872b.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in static_sum on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (static_sum): axis -3 is outside 't0' of shape [1, 1].
    xnn-conform replay findings/static_sum-accepts_invalid-81986f6d.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in static_transpose on xnnpack 2024 6e6b9d16
    The backend aborted (static-transpose.c:79: reshape_transpose_operator: Assertion `input-&gt;shape.num_dims == num_dims' failed.) (in reshape, at step 0) instead of refusing: node 0 (static_transpose): perm has 5 entries, but 'x0' has the shape [].
    xnn-conform replay findings/static_transpose-abort-3cc130bb.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Abort in unpooling_2d on xnnpack 2024 6e6b9d16
    The backend aborted (unpooling-2d.c:36: create_unpooling_operator: Assertion `channel_dim == values[node-&gt;inputs[1]].shape.dim[3]' failed.) (in create) instead of refusing: node 0 (unpooling_2d): the index 'x1' must be int32, not qint8.
    xnn-conform replay findings/unpooling_2d-abort-4eeb7b04.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch

Missing check in unpooling_2d on xnnpack 2024 6e6b9d16
    The backend accepts the invalid step 0: node 0 (unpooling_2d): padding of 9 crops away the whole width, 3, of the output.
    xnn-conform replay findings/unpooling_2d-accepts_invalid-706486b8.json --backend xnnpack --library build-ci/2024/lib.so --launcher build-ci/2024/launch</failure>
    </testcase>
  </testsuite>
</testsuites>
