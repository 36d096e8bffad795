// The unary operators, as steps.
#include "step.h"
#include "strip.h"
#include "vector/powers.h"
#include "vector/trigonometry.h"

struct settings {
  vf32 low, high, parameter;
};

typedef vf32 (*real_operator)(vf32 x, struct settings with);

// Loading this many vectors before any is stored lets their long chains of operations overlap.
enum { TOGETHER = 4 };

// Returns false, and stores nothing, unless each magnitude is within the limit or there is none.
INLINE bool apply_together(const struct codec* codec, const void* input, void* output, size_t first,
                           struct settings with, real_operator apply, float limit) {
  vf32 x[TOGETHER];
  vi32 greatest = {0};  // The bits of magnitudes are in their order, with NaN last.
  UNROLL for (size_t k = 0; k < TOGETHER; k++) {
    x[k] = load_real(codec, input, first + k * LANES, LANES);
    greatest = vi32_max(greatest, (vi32)vf32_abs(x[k]));
  }
  if (limit < INFINITY && __builtin_expect(vmask_any(vi32_lt((vi32)vf32_splat(limit), greatest)), false))
    return false;
  UNROLL for (size_t k = 0; k < TOGETHER; k++) x[k] = apply(x[k], with);
  UNROLL for (size_t k = 0; k < TOGETHER; k++) store_result(codec, output, first + k * LANES, x[k], LANES);
  return true;
}

// `moderate`, if there is one, gives the same bits as `apply` for magnitudes up to the limit.
INLINE void apply_real(const struct xc_step* step, const struct xc_tile* tile, enum xc_datatype datatype,
                       real_operator apply, real_operator moderate, float limit) {
  const struct codec codec = {.datatype = datatype};
  const struct settings with = {vf32_splat(step->low), vf32_splat(step->high), vf32_splat(step->parameter)};
  FOR_EACH_ROW(for (size_t first = 0, length; first < columns; first += length) {
    length = moderate ? TOGETHER * LANES : columns;
    while (moderate && first + length <= columns &&
           apply_together(&codec, input, output, first, with, moderate, limit)) {
      first += length;
    }
    FOR_EACH_VECTOR(i, count, min_size(length, columns - first), {
      store_result(&codec, output, first + i, apply(load_real(&codec, input, first + i, count), with), count);
    });
  })
}

// The expression sees `x` and `with`.
#define REAL_OPERATOR(name, expression) \
  INLINE vf32 real_##name(vf32 x, UNUSED struct settings with) { return (expression); }

#define REAL_STEP(name, expression) \
  REAL_OPERATOR(name, expression)   \
  STEP(name) { apply_real(step, tile, XC_FP32, real_##name, NULL, 0); }

// For the operators that networks use most. In half precision it saves the steps that decode and encode.
#define MODERATE_STEP(name, expression, limit, cheaper)                                            \
  REAL_OPERATOR(name, expression)                                                                  \
  REAL_OPERATOR(moderate_##name, cheaper)                                                          \
  STEP(name) { apply_real(step, tile, XC_FP32, real_##name, real_moderate_##name, limit); }        \
  STEP(name##_fp16) { apply_real(step, tile, XC_FP16, real_##name, real_moderate_##name, limit); } \
  STEP(name##_bf16) { apply_real(step, tile, XC_BF16, real_##name, real_moderate_##name, limit); }

#define COMMON_STEP(name, expression) MODERATE_STEP(name, expression, INFINITY, expression)

#define WAVE_STEP(name, quarter_turns)                                         \
  REAL_OPERATOR(name, shifted_sine(x, quarter_turns))                          \
  REAL_OPERATOR(moderate_##name, reduced_sine(reduce_angle(x, quarter_turns))) \
  STEP(name) { apply_real(step, tile, XC_FP32, real_##name, real_moderate_##name, 0x1p14f); }

#define INT32_STEP(name, expression)                                                      \
  STEP(name##_int32) {                                                                    \
    UNUSED const vi32 low = vi32_splat(step->int_low), high = vi32_splat(step->int_high); \
    FOR_EACH_ROW(FOR_EACH_VECTOR(i, count, columns, {                                     \
      const vi32 x = vi32_load((const int32_t*)input + i, count);                         \
      vi32_store((int32_t*)output + i, (vi32)(expression), count);                        \
    }))                                                                                   \
  }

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

COMMON_STEP(abs, vf32_abs(x))
COMMON_STEP(negate, -x)
COMMON_STEP(square, (x * x))
COMMON_STEP(clamp, vf32_clamp(x, with.low, with.high))
COMMON_STEP(leaky_relu, where_negative(x, (with.parameter * x)))
COMMON_STEP(gelu, vf32_gelu(x))
COMMON_STEP(approxgelu, vf32_approxgelu(x))
COMMON_STEP(hardswish, hardswish(x))
COMMON_STEP(sigmoid, vf32_sigmoid(x))
COMMON_STEP(tanh, vf32_tanh(x))
MODERATE_STEP(exp, vf32_exp(x), 86, vf32_exp_moderate(x))
REAL_STEP(sign, sign(x))
REAL_STEP(bankers_rounding, vf32_round(x))
REAL_STEP(ceiling, vf32_ceil(x))
REAL_STEP(floor, vf32_floor(x))
REAL_STEP(elu, where_negative(x, (with.parameter * vf32_expm1_negative(-vf32_abs(x)))))
REAL_STEP(gelu_relative, vf32_gelu_relative(x))
REAL_STEP(log, vf32_log(x))
REAL_STEP(square_root, vf32_sqrt(x))
REAL_STEP(reciprocal_square_root, 1.0f / vf32_sqrt(x))
REAL_STEP(cube_root, vf32_cbrt(x))
WAVE_STEP(sine, 0)
WAVE_STEP(cosine, 1)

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
