// The unary operators, as steps.
#include <float.h>

#include "step.h"
#include "strip.h"
#include "vector/powers.h"
#include "vector/trigonometry.h"

struct settings {
  vf32 low, high, parameter;
  size_t turn;  // which of the vectors that go together this is, as a constant
};

typedef vf32 (*real_operator)(vf32 x, struct settings with);

// Loading this many vectors before any is stored lets their long chains of operations overlap.
enum { TOGETHER = 4, GROUP = TOGETHER * LANES };

// Applies an operator to whole groups of elements.
typedef void (*group_function)(const struct xc_step* step, const char* x, char* y, size_t groups);

// The end of a row goes through a buffer, so that each operator is compiled only for whole groups.
OUTLINED void apply_to_rows(const struct xc_step* step, const struct xc_tile* tile, size_t size,
                            group_function apply) {
  FOR_EACH_ROW({
    const size_t whole = columns / GROUP * GROUP * size, rest = columns % GROUP * size;
    vi32 buffer[TOGETHER];
    if (rest) {
      UNROLL for (size_t k = 0; k < TOGETHER; k++) buffer[k] = splat_element(input, size);
      memcpy(buffer, (const char*)input + whole, rest);
    }
    apply(step, input, output, columns / GROUP);
    if (rest) {
      apply(step, (const char*)buffer, (char*)buffer, 1);
      memcpy((char*)output + whole, buffer, rest);
    }
  })
}

// The inputs for which an operator has a shorter way: magnitudes up to the limit, or only such numbers that
// are positive and normal.
struct range {
  float limit;
  bool is_positive;
};

#define EVERY_INPUT ((struct range){INFINITY, false})
#define UP_TO(limit) ((struct range){limit, false})
#define POSITIVE ((struct range){FLT_MAX, true})

// An integer that is above that of the limit just for the inputs outside the range, NaN among them.
INLINE vi32 rank_in(struct range range, vf32 x) {
  return range.is_positive ? vi32_add((vi32)x, vi32_splat(0x7F800000)) : (vi32)vf32_abs(x);
}

// `moderate` serves the inputs in its range, and gives the same bits there as `general`.
INLINE void apply_real(const struct xc_step* step, const char* input, char* output, size_t groups,
                       enum xc_datatype datatype, real_operator general, real_operator moderate,
                       struct range range) {
  const struct codec codec = {.datatype = datatype};
  struct settings with = {vf32_splat(step->low), vf32_splat(step->high), vf32_splat(step->parameter), 0};
  const size_t bytes = GROUP * element_size(datatype);
  for (; groups > 0; groups--, input += bytes, output += bytes) {
    vf32 x[TOGETHER];
    UNROLL for (size_t k = 0; k < TOGETHER; k++) x[k] = load_real(&codec, input, k * LANES, LANES);
    vi32 greatest = rank_in(range, x[0]);
    UNROLL for (size_t k = 1; k < TOGETHER; k++) greatest = vi32_max(greatest, rank_in(range, x[k]));
    if (range.limit < INFINITY &&
        __builtin_expect(vmask_any(vi32_lt(rank_in(range, vf32_splat(range.limit)), greatest)), false)) {
#pragma GCC unroll 1
      for (size_t i = 0; i < GROUP; i += LANES) {
        store_result(&codec, output, i, general(load_real(&codec, input, i, LANES), with), LANES);
      }
      continue;
    }
    UNROLL for (size_t k = 0; k < TOGETHER; k++) with.turn = k, x[k] = moderate(x[k], with);
    UNROLL for (size_t k = 0; k < TOGETHER; k++) store_result(&codec, output, k * LANES, x[k], LANES);
  }
}

// The statement sees `step`, `x`, `y` and `groups`.
#define GROUP_STEP(name, size, ...)                                                                     \
  static void name##_groups(UNUSED const struct xc_step* step, const char* x, char* y, size_t groups) { \
    __VA_ARGS__;                                                                                        \
  }                                                                                                     \
  STEP(name) { apply_to_rows(step, tile, size, name##_groups); }

#define TYPED_STEP(name, suffix, datatype, range)  \
  GROUP_STEP(name##suffix, element_size(datatype), \
             apply_real(step, x, y, groups, datatype, general_##name, moderate_##name, range))

// The datatypes for which an operator has a step. Any other costs the steps that decode and encode.
#define FP32(name, range) TYPED_STEP(name, , XC_FP32, range)
#define ONLY_FP16(name, range) TYPED_STEP(name, , XC_FP16, range)
#define FP32_FP16(name, range) FP32(name, range) TYPED_STEP(name, _fp16, XC_FP16, range)
#define FLOATS(name, range) FP32_FP16(name, range) TYPED_STEP(name, _bf16, XC_BF16, range)

// The expressions see `x` and `with`.
#define MODERATE_STEP(name, datatypes, expression, range, cheaper)                         \
  INLINE vf32 general_##name(vf32 x, UNUSED struct settings with) { return (expression); } \
  INLINE vf32 moderate_##name(vf32 x, UNUSED struct settings with) { return (cheaper); }   \
  datatypes(name, range)

#define REAL_STEP(name, datatypes, expression) \
  MODERATE_STEP(name, datatypes, expression, EVERY_INPUT, expression)

// For a function that is too long to gain from the overlap.
#define LONG_STEP(name, expression)                                        \
  INLINE vf32 real_##name(vf32 x) { return (expression); }                 \
  GROUP_STEP(name, 4,                                                      \
             for (size_t i = 0; i < 4 * GROUP * groups; i += VECTOR_BYTES) \
                 vf32_store(y + i, real_##name(vf32_load(x + i, LANES)), LANES))

// The expression sees the bits `x` of a vector of elements of `size` bytes, and the bounds `low` and `high`.
#define BITS_STEP(name, size, expression)                                                               \
  INLINE vi32 bits_##name(vi32 x, UNUSED vi32 low, UNUSED vi32 high) { return (vi32)(expression); }     \
  GROUP_STEP(name, size, const vi32 low = vi32_splat(step->int_low), high = vi32_splat(step->int_high); \
             for (size_t i = 0; i < (size) * GROUP * groups; i += VECTOR_BYTES)                         \
                 vi32_store(y + i, bits_##name(vi32_load(x + i, LANES), low, high), LANES))

#define INT32_STEP(name, expression) BITS_STEP(name##_int32, 4, expression)

INLINE vf32 where_negative(vf32 x, vf32 replacement) {
  return vf32_select(vf32_lt(x, vf32_splat(0)), replacement, x);
}

INLINE vf32 sign(vf32 x) {
  const vf32 zero_or_nan = vf32_abs(x);
  return vf32_select(vf32_lt(vf32_splat(0), zero_or_nan), vf32_copysign(vf32_splat(1), x), zero_or_nan);
}

// Clamping the bits as integers leaves the floating-point units free. A NaN comes back through the product.
INLINE vf32 hardswish(vf32 x) {
  return x * ((vf32)vi32_clamp((vi32)(x + 3.0f), vi32_splat(0), (vi32)vf32_splat(6)) * (1 / 6.0f));
}

OUTLINED vf32 any_sine(vf32 x, unsigned quarter_turns) {
  return quarter_turns ? shifted_sine(x, 1) : shifted_sine(x, 0);
}

REAL_STEP(abs, FP32, vf32_abs(x))
REAL_STEP(negate, FP32, -x)
BITS_STEP(abs_fp16, 2, (vu16)x & 0x7FFF)
BITS_STEP(abs_bf16, 2, (vu16)x & 0x7FFF)
BITS_STEP(negate_fp16, 2, (vu16)x ^ 0x8000)
BITS_STEP(negate_bf16, 2, (vu16)x ^ 0x8000)
REAL_STEP(square, FLOATS, (x * x))
REAL_STEP(clamp, FLOATS, vf32_clamp(x, with.low, with.high))
REAL_STEP(leaky_relu, FLOATS, where_negative(x, (with.parameter * x)))
REAL_STEP(gelu, FLOATS, vf32_gelu(x))
REAL_STEP(approxgelu, FLOATS, vf32_approxgelu(x))
REAL_STEP(hardswish, FLOATS, hardswish(x))
REAL_STEP(tanh, FLOATS, vf32_tanh(x))
REAL_STEP(sign, FP32, sign(x))
REAL_STEP(bankers_rounding, FP32_FP16, vf32_round(x))
REAL_STEP(ceiling, FP32_FP16, vf32_ceil(x))
REAL_STEP(floor, FP32_FP16, vf32_floor(x))
REAL_STEP(elu, FP32_FP16, where_negative(x, (with.parameter * vf32_expm1_negative(x))))
REAL_STEP(square_root, FP32, vf32_sqrt(x))
MODERATE_STEP(sigmoid, FLOATS, vf32_sigmoid(x), UP_TO(64), vf32_sigmoid_moderate(x))
MODERATE_STEP(exp, FLOATS, vf32_exp(x), UP_TO(86), vf32_exp_moderate(x))
MODERATE_STEP(log, FP32_FP16, vf32_log(x), POSITIVE, vf32_log_normal(x))
MODERATE_STEP(reciprocal_square_root, FP32, vf32_reciprocal_root(x), POSITIVE, vf32_reciprocal_root_normal(x))
REAL_STEP(reciprocal_square_root_fp16, ONLY_FP16, vf32_reciprocal_root_for_fp16(x))
// The divider and the multipliers take turns, and so work side by side.
REAL_STEP(square_root_fp16, ONLY_FP16, with.turn % 2 ? vf32_root_for_fp16(x) : vf32_sqrt(x))
MODERATE_STEP(sine, FP32_FP16, any_sine(x, 0), UP_TO(0x1p14f), reduced_sine(reduce_angle(x, 0)))
MODERATE_STEP(cosine, FP32_FP16, any_sine(x, 1), UP_TO(0x1p14f), reduced_sine(reduce_angle(x, 1)))
LONG_STEP(gelu_relative, vf32_gelu_relative(x))
LONG_STEP(cube_root, vf32_cbrt(x))

// It is in this file for the compiler's interleaving of the rows. The last row stands in for missing ones.
void gelu_of_tile(float* y, size_t stride, size_t rows, size_t columns) {
  FOR_EACH_VECTOR(i, count, columns, {
    vf32 results[TILE_ROWS];
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++) results[r] =
        vf32_gelu(vf32_load(y + min_size(r, rows - 1) * stride + i, count));
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++)
        vf32_store(y + min_size(r, rows - 1) * stride + i, results[r], count);
  });
}

// Sums neighbouring fields of 1, 2 and 4 bits, and then the four bytes.
INLINE vu32 popcount(vu32 x) {
  x -= x >> 1 & 0x55555555;
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  return ((x + (x >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

INLINE vu32 count_leading_zeros(vu32 x) {
  UNROLL for (int shift = 1; shift < 32; shift *= 2) { x |= x >> shift; }
  return popcount(~x);
}

// Makes an int32 exact in fp32 without changing how it rounds to bf16, so that it is rounded only once: the
// low byte of a large number matters only in being zero or not.
INLINE vf32 to_real_for_bf16(vi32 x) {
  const vi32 sticky = (x | ((x & 0xFF) + 0xFF)) & ~0xFF;
  const vmask small = vf32_lt(vf32_abs(vf32_from_i32(x)), vf32_splat(0x1p24f));
  return vf32_from_i32(vi32_select(small, x, sticky));
}

INT32_STEP(abs, vi32_abs(x))
INT32_STEP(negate, -(vu32)x)
INT32_STEP(square, ((vu32)x * (vu32)x))
INT32_STEP(sign, vi32_clamp(x, vi32_splat(-1), vi32_splat(1)))
INT32_STEP(clamp, vi32_clamp(x, low, high))
INT32_STEP(identity, x)
INT32_STEP(bitwise_not, ~x)
INT32_STEP(popcount, popcount((vu32)x))
INT32_STEP(count_leading_zeros, count_leading_zeros((vu32)x))
INT32_STEP(to_real_for_bf16, to_real_for_bf16(x))
