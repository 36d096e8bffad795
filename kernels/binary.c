// The binary operators, as steps. Each holds its result within the step's bounds.
#include "step.h"
#include "vector/powers.h"
#include "vector/trigonometry.h"

typedef vf32 (*real_operator)(vf32 a, vf32 b);
typedef vi32 (*int32_operator)(vi32 a, vi32 b);

// All three operands have `datatype`, which is a float type.
INLINE void apply_real(const struct xc_step* step, const struct xc_tile* tile, enum xc_datatype datatype,
                       real_operator apply) {
  const struct codec codec = {.datatype = datatype};
  const vf32 low = vf32_splat(step->low), high = vf32_splat(step->high);
  FOR_EACH_IN_TILE(2, element_size(datatype), {
    const vf32 result = apply(load_real(&codec, a, 0, count), load_real(&codec, b, 0, count));
    store_real(&codec, y, 0, vf32_clamp(result, low, high), count);
  });
}

INLINE void apply_int32(const struct xc_step* step, const struct xc_tile* tile, int32_operator apply) {
  const vi32 low = vi32_splat(step->int_low), high = vi32_splat(step->int_high);
  FOR_EACH_IN_TILE(2, sizeof(int32_t), {
    vi32_store(y, vi32_clamp(apply(vi32_load(a, count), vi32_load(b, count)), low, high), count);
  });
}

#define REAL_STEP(name, expression)                                \
  INLINE vf32 real_##name(vf32 a, vf32 b) { return (expression); } \
  STEP(name) { apply_real(step, tile, XC_FP32, real_##name); }

// For operators so cheap that separate steps to decode and encode would cost more than they do.
#define CHEAP_REAL_STEP(name, expression)                             \
  REAL_STEP(name, expression)                                         \
  STEP(name##_fp16) { apply_real(step, tile, XC_FP16, real_##name); } \
  STEP(name##_bf16) { apply_real(step, tile, XC_BF16, real_##name); }

#define INT32_STEP(name, expression)                                      \
  INLINE vi32 int32_##name(vi32 a, vi32 b) { return (vi32)(expression); } \
  STEP(name##_int32) { apply_int32(step, tile, int32_##name); }

CHEAP_REAL_STEP(add, a + b)
CHEAP_REAL_STEP(subtract, a - b)
CHEAP_REAL_STEP(multiply, (a * b))
CHEAP_REAL_STEP(divide, a / b)
CHEAP_REAL_STEP(maximum, vf32_maximum(a, b))
CHEAP_REAL_STEP(minimum, vf32_minimum(a, b))
CHEAP_REAL_STEP(squared_difference, (a - b) * (a - b))
CHEAP_REAL_STEP(prelu, vf32_select(vf32_lt(a, vf32_splat(0)), (a * b), a))
REAL_STEP(copysign, vf32_copysign(a, b))
REAL_STEP(modulus, vf32_fmod(a, b))
REAL_STEP(atan2, vf32_atan2(a, b))
REAL_STEP(pow, vf32_pow(a, b))

STEP(multiply_add) {
  const vf32 low = vf32_splat(step->low), high = vf32_splat(step->high);
  FOR_EACH_IN_TILE(3, sizeof(float), {
    const vf32 result = vf32_fma(vf32_load(a, count), vf32_load(b, count), vf32_load(c, count));
    vf32_store(y, vf32_clamp(result, low, high), count);
  });
}

// A quantized sum, difference or product, straight from codes to codes: c0 + c1 a + c2 b + c3 a b, within
// bounds that are codes too.
INLINE void apply_bilinear(const struct xc_step* step, const struct xc_tile* tile,
                           vi32 (*load)(const void*, size_t)) {
  const vf32 low = vf32_splat(step->low), high = vf32_splat(step->high);
  const vf32 c0 = vf32_splat(step->coefficients[0]), c1 = vf32_splat(step->coefficients[1]);
  const vf32 c2 = vf32_splat(step->coefficients[2]), c3 = vf32_splat(step->coefficients[3]);
  FOR_EACH_IN_TILE(2, sizeof(int8_t), {
    const vf32 left = vf32_from_i32(load(a, count)), right = vf32_from_i32(load(b, count));
    const vf32 code = vf32_fma(left, vf32_fma(right, c3, c1), vf32_fma(right, c2, c0));
    vi32_store_8(y, vi32_from_f32(vf32_clamp(code, low, high)), count);
  });
}

STEP(bilinear_qint8) { apply_bilinear(step, tile, vi32_load_i8); }
STEP(bilinear_quint8) { apply_bilinear(step, tile, vi32_load_u8); }

INLINE vmask is_negative(vi32 x) { return vi32_lt(x, vi32_splat(0)); }
INLINE vmask is_zero(vi32 x) { return vi32_eq(x, vi32_splat(0)); }
INLINE vi32 negate_where(vmask mask, vi32 x) { return vi32_select(mask, (vi32)(-(vu32)x), x); }
INLINE vi32 multiply(vi32 a, vi32 b) { return (vi32)((vu32)a * (vu32)b); }

// floor(a / |b|), with the sign of b. A double holds the quotient well enough for truncation to be exact.
INLINE vi32 euclidean_quotient(vi32 a, vi32 b) {
  const vi32 minus_divisor = vi32_min(negate_where(~is_negative(b), b), vi32_splat(-1));  // -|b| always fits
  const vf64 ratio = __builtin_convertvector(a, vf64) / -__builtin_convertvector(minus_divisor, vf64);
  const vi32 truncated = __builtin_convertvector(ratio, vi32);
  const vi32 rest = vi32_add(a, multiply(truncated, minus_divisor));
  return vi32_select(is_zero(b), b, negate_where(is_negative(b), truncated + (rest >> 31)));
}

// By squaring. A negative power is 0 unless the base is 1 or -1, and then only its parity matters.
INLINE vi32 integer_power(vi32 base, vi32 exponent) {
  const vmask vanishes = is_negative(exponent) & ~vi32_eq(vi32_abs(base), vi32_splat(1));
  vi32 power = vi32_select(vanishes, vi32_splat(0), vi32_splat(1));
  exponent = vi32_select(is_negative(exponent), exponent & 1, exponent);
  for (; vmask_any(~is_zero(exponent)); exponent >>= 1) {
    power = vi32_select(is_zero(exponent & 1), power, multiply(power, base));
    base = multiply(base, base);
  }
  return power;
}

INT32_STEP(add, (vu32)a + (vu32)b)
INT32_STEP(subtract, (vu32)a - (vu32)b)
INT32_STEP(multiply, multiply(a, b))
INT32_STEP(divide, euclidean_quotient(a, b))
INT32_STEP(modulus, vi32_select(is_zero(b), b, int32_subtract(a, multiply(euclidean_quotient(a, b), b))))
INT32_STEP(maximum, vi32_max(a, b))
INT32_STEP(minimum, vi32_min(a, b))
INT32_STEP(copysign, negate_where(is_negative(a ^ b), a))
INT32_STEP(squared_difference, multiply(int32_subtract(a, b), int32_subtract(a, b)))
INT32_STEP(prelu, vi32_select(is_negative(a), multiply(a, b), a))
INT32_STEP(pow, integer_power(a, b))
INT32_STEP(bitwise_and, (a & b))
INT32_STEP(bitwise_or, a | b)
INT32_STEP(bitwise_xor, a ^ b)
INT32_STEP(shift_left, (vu32)a << ((vu32)b & 31))
INT32_STEP(shift_right_logical, (vu32)a >> ((vu32)b & 31))
INT32_STEP(shift_right_arithmetic, a >> (b & 31))
