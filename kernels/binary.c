// The binary operators, as steps.
#include "step.h"
#include "vector/powers.h"
#include "vector/trigonometry.h"

typedef vf32 (*real_operator)(vf32 a, vf32 b);
typedef vi32 (*int32_operator)(vi32 a, vi32 b);

// All three operands have `datatype`, which is a float type.
INLINE void apply_real(const struct xc_tile* tile, enum xc_datatype datatype, real_operator apply) {
  const struct codec codec = {.datatype = datatype};
  FOR_EACH_IN_TILE(2, element_size(datatype), {
    store_result(&codec, y, 0, apply(load_real(&codec, a, 0, count), load_real(&codec, b, 0, count)), count);
  });
}

INLINE void apply_int32(const struct xc_tile* tile, int32_operator apply) {
  FOR_EACH_IN_TILE(2, sizeof(int32_t), vi32_store(y, apply(vi32_load(a, count), vi32_load(b, count)), count));
}

#define REAL_STEP(name, expression)                                \
  INLINE vf32 real_##name(vf32 a, vf32 b) { return (expression); } \
  STEP(name) { apply_real(tile, XC_FP32, real_##name); }

// For the operators that half-precision networks use most: it saves the steps that decode and encode.
#define COMMON_STEP(name, expression)                           \
  REAL_STEP(name, expression)                                   \
  STEP(name##_fp16) { apply_real(tile, XC_FP16, real_##name); } \
  STEP(name##_bf16) { apply_real(tile, XC_BF16, real_##name); }

#define INT32_STEP(name, expression)                                      \
  INLINE vi32 int32_##name(vi32 a, vi32 b) { return (vi32)(expression); } \
  STEP(name##_int32) { apply_int32(tile, int32_##name); }

COMMON_STEP(add, a + b)
COMMON_STEP(subtract, a - b)
COMMON_STEP(multiply, (a * b))
COMMON_STEP(divide, a / b)
COMMON_STEP(maximum, vf32_maximum(a, b))
COMMON_STEP(minimum, vf32_minimum(a, b))
COMMON_STEP(squared_difference, (a - b) * (a - b))
COMMON_STEP(prelu, vf32_select(vf32_lt(a, vf32_splat(0)), (a * b), a))
REAL_STEP(copysign, vf32_copysign(a, b))
REAL_STEP(modulus, vf32_fmod(a, b))
REAL_STEP(atan2, vf32_atan2(a, b))
REAL_STEP(pow, vf32_pow(a, b))

STEP(multiply_add) {
  FOR_EACH_IN_TILE(3, sizeof(float), {
    vf32_store(y, vf32_fma(vf32_load(a, count), vf32_load(b, count), vf32_load(c, count)), count);
  });
}

// Straight from codes to codes: a sum is c0 + c1 a + c2 b, and a product c0 + c3 (a - c1) (b - c2).
// Multiplied out, a product's terms would cancel, and their roundings would decide between codes.
struct bilinear {
  vf32 c0, c1, c2, c3;
  bool is_signed, has_product;
};

INLINE vi32 next_codes(struct cursor* cursor, bool is_signed, size_t count) {
  const void* codes = next_vector(cursor);
  return is_signed ? vi32_load_i8(codes, count) : vi32_load_u8(codes, count);
}

INLINE vf32 next_bilinear(const struct bilinear* form, struct cursor* left, struct cursor* right,
                          size_t count) {
  const vi32 a = next_codes(left, form->is_signed, count), b = next_codes(right, form->is_signed, count);
  if (!form->has_product)
    return vf32_fma(vf32_from_i32(a), form->c1, vf32_fma(vf32_from_i32(b), form->c2, form->c0));
  const vi32 product =
      vi32_add_short_product(vi32_splat(0), a - vi32_from_f32(form->c1), b - vi32_from_f32(form->c2));
  return vf32_fma(vf32_from_i32(product), form->c3, form->c0);
}

// The step's bounds are codes. Unless they are narrower than the datatype, saturation does their work.
INLINE void apply_bilinear(const struct xc_step* step, struct xc_tile tile, bool is_signed,
                           bool has_product) {
  const float* c = step->coefficients;
  const struct bilinear form = {vf32_splat(c[0]), vf32_splat(c[1]), vf32_splat(c[2]),
                                vf32_splat(c[3]), is_signed,        has_product};
  const vf32 low = vf32_splat(step->low), high = vf32_splat(step->high);
  const bool is_bounded = step->high - step->low < 255;
  for (size_t row = 0; row < tile.rows; row++) {
    vi32 buffers[2];
    struct cursor a = start_row(tile.operands[1], row, 1, &buffers[0]);
    struct cursor b = start_row(tile.operands[2], row, 1, &buffers[1]);
    char* y = row_of(tile.operands[0], row);
    size_t i = 0;
    for (; i + 4 * LANES <= tile.columns; i += 4 * LANES) {
      vf32 reals[4];
      vi32 codes[4];
      UNROLL for (int k = 0; k < 4; k++) reals[k] = next_bilinear(&form, &a, &b, LANES);
      if (is_bounded) {
        UNROLL for (int k = 0; k < 4; k++) reals[k] = vf32_clamp(reals[k], low, high);
      }
      UNROLL for (int k = 0; k < 4; k++) codes[k] = vi32_from_f32(reals[k]);
      store_codes(y + i, codes, is_signed, 0);
    }
    for (; i < tile.columns; i += LANES) {
      const size_t count = min_size(LANES, tile.columns - i);
      vi32_store_8(y + i, vi32_from_f32(vf32_clamp(next_bilinear(&form, &a, &b, count), low, high)), count);
    }
  }
}

STEP(linear_qint8) { apply_bilinear(step, *tile, true, false); }
STEP(linear_quint8) { apply_bilinear(step, *tile, false, false); }
STEP(bilinear_qint8) { apply_bilinear(step, *tile, true, true); }
STEP(bilinear_quint8) { apply_bilinear(step, *tile, false, true); }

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
