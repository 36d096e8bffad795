// The unary operators, as steps.
#include "step.h"
#include "vector/powers.h"
#include "vector/trigonometry.h"

struct settings {
  vf32 low, high, parameter;
};

typedef vf32 (*real_operator)(vf32 x, struct settings with);

// Loading `together` vectors before any is stored lets their long chains of operations overlap.
INLINE void apply_real(const struct xc_step* step, const struct xc_tile* tile, enum xc_datatype datatype,
                       size_t together, real_operator apply) {
  const struct codec codec = {.datatype = datatype};
  const struct settings with = {vf32_splat(step->low), vf32_splat(step->high), vf32_splat(step->parameter)};
  FOR_EACH_ROW({
    size_t first = 0;
    for (; together > 1 && first + together * LANES <= columns; first += together * LANES) {
      vf32 y[4];
      UNROLL for (size_t k = 0; k < together; k++) {
        y[k] = apply(load_real(&codec, input, first + k * LANES, LANES), with);
      }
      UNROLL for (size_t k = 0; k < together; k++)
          store_result(&codec, output, first + k * LANES, y[k], LANES);
    }
    FOR_EACH_VECTOR(i, count, columns - first, {
      store_result(&codec, output, first + i, apply(load_real(&codec, input, first + i, count), with), count);
    });
  })
}

// The expression sees `x` and `with`.
#define REAL_OPERATOR(name, expression) \
  INLINE vf32 real_##name(vf32 x, UNUSED struct settings with) { return (expression); }

#define REAL_STEP(name, expression) \
  REAL_OPERATOR(name, expression)   \
  STEP(name) { apply_real(step, tile, XC_FP32, 1, real_##name); }

// For the operators that networks use most. In half precision it saves the steps that decode and encode.
#define COMMON_STEP(name, expression)                                    \
  REAL_OPERATOR(name, expression)                                        \
  STEP(name) { apply_real(step, tile, XC_FP32, 4, real_##name); }        \
  STEP(name##_fp16) { apply_real(step, tile, XC_FP16, 4, real_##name); } \
  STEP(name##_bf16) { apply_real(step, tile, XC_BF16, 4, real_##name); }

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

COMMON_STEP(abs, vf32_abs(x))
COMMON_STEP(negate, -x)
COMMON_STEP(square, (x * x))
COMMON_STEP(clamp, vf32_clamp(x, with.low, with.high))
COMMON_STEP(leaky_relu, where_negative(x, (with.parameter * x)))
COMMON_STEP(gelu, vf32_gelu(x))
COMMON_STEP(approxgelu, vf32_approxgelu(x))
COMMON_STEP(hardswish, (x * (vf32_clamp(x + 3.0f, vf32_splat(0), vf32_splat(6)) * (1 / 6.0f))))
COMMON_STEP(sigmoid, vf32_sigmoid(x))
COMMON_STEP(tanh, vf32_tanh(x))
COMMON_STEP(exp, vf32_exp(x))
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
REAL_STEP(sine, vf32_sin(x))
REAL_STEP(cosine, vf32_cos(x))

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
