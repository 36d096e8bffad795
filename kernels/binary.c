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
COMMON_STEP(copysign, vf32_copysign(a, b))
REAL_STEP(modulus, vf32_fmod(a, b))
REAL_STEP(atan2, vf32_atan2(a, b))
REAL_STEP(pow, vf32_pow(a, b))

STEP(multiply_add) {
  FOR_EACH_IN_TILE(3, sizeof(float), {
    vf32_store(y, vf32_fma(vf32_load(a, count), vf32_load(b, count), vf32_load(c, count)), count);
  });
}

// Steps that go straight from codes to codes. Their bounds are codes, and c0 to c4 their coefficients. All of
// these are for quint8, and qint8 is moved up by 128 to be the same.
enum form {
  SUM,      // c0 + c1 a + c2 b
  PRODUCT,  // c0 + c3 (a - c1) (b - c2). Multiplied out, its terms would cancel, and their roundings matter.
  PRELU,    // the same where a < c1, and elsewhere c0 + c4 (a - c1)
  SCALED,   // c0 + c4 (a - c1)
  SLOPED,   // the same, with c3 for c4 where a < c1
};

struct coefficients {
  vf32 c0, c1, c2, c3, c4;
  vi32 a_zero, b_zero;  // c1 and c2 as integers
};

INLINE vf32 evaluate(enum form form, const struct coefficients* c, vi32 a, vi32 b) {
  if (form == SUM) return vf32_fma(vf32_from_i32(a), c->c1, vf32_fma(vf32_from_i32(b), c->c2, c->c0));
  a -= c->a_zero;
  const vmask is_below = vi32_lt(a, vi32_splat(0));
  const vf32 slope = form == PRODUCT ? c->c3 : form == SCALED ? c->c4 : vf32_select(is_below, c->c3, c->c4);
  if (form == PRODUCT || form == PRELU) {
    const vi32 product = vi32_times_difference(a, b, c->b_zero);
    a = form == PRODUCT ? product : vi32_select(is_below, product, a);
  }
  return vf32_fma(vf32_from_i32(a), slope, c->c0);
}

// Where an operand's row is read from: in place, or from a buffer if it is a scalar or shorter than a vector.
INLINE const char* codes_of(struct window window, size_t row, size_t columns, vi32* buffer) {
  const char* codes = row_of(window, row);
  if (!window.is_scalar && columns >= VECTOR_BYTES) return codes;
  *buffer = window.is_scalar ? splat_element(codes, 1) : bytes_load(codes, columns % VECTOR_BYTES);
  return (const char*)buffer;
}

// With SCALED, a second operand is a scalar of which c2 times is added. A row's last vector of codes overlaps
// the one before, so each is stored only when the next has been read.
INLINE void apply_to_codes(const struct xc_step* step, const struct xc_tile tile, enum form form) {
  const uint8_t offset = step->operands[0].format.datatype == XC_QINT8 ? 128 : 0;
  const vi32 flip = splat_element(&offset, 1);
  const float* k = step->coefficients;
  struct coefficients c = {vf32_splat(k[0]),
                           vf32_splat(k[1]),
                           vf32_splat(k[2]),
                           vf32_splat(k[3]),
                           vf32_splat(k[4]),
                           vi32_from_f32(vf32_splat(k[1])),
                           vi32_from_f32(vf32_splat(k[2]))};
  const vi32 low = splat_code(step->low, 0), high = splat_code(step->high, 0);
  const bool is_bounded = step->high - step->low < 255;  // more narrowly than by saturation
  const bool has_b = form != SCALED && form != SLOPED, adds_b = form == SCALED && step->operand_count > 2;
  const size_t a_moves = tile.operands[1].is_scalar ? 0 : SIZE_MAX,
               b_moves = has_b && !tile.operands[2].is_scalar ? SIZE_MAX : 0;
  for (size_t row = 0; row < tile.rows; row++) {
    vi32 buffers[2], pending = {0};
    const char* a = codes_of(tile.operands[1], row, tile.columns, &buffers[0]);
    const char* b = has_b ? codes_of(tile.operands[2], row, tile.columns, &buffers[1]) : a;
    if (adds_b) {
      const uint8_t code = *(const uint8_t*)row_of(tile.operands[2], row) ^ offset;
      c.c0 = vf32_fma(vf32_from_i32(vi32_splat(code)), c.c2, vf32_splat(k[0]));
    }
    char* y = row_of(tile.operands[0], row);
    const size_t last = max_size(tile.columns, VECTOR_BYTES) - VECTOR_BYTES;
    for (size_t next = 0; next < tile.columns; next += VECTOR_BYTES) {
      const size_t i = min_size(next, last);
      const vi32 left = vi32_load(a + (i & a_moves), LANES) ^ flip,
                 right = vi32_load(b + (i & b_moves), LANES) ^ flip;
      vi32 codes[4];
      UNROLL for (int q = 0; q < 4; q++) {
        codes[q] =
            vi32_from_f32(evaluate(form, &c, vi32_unpack_quarter(left, q), vi32_unpack_quarter(right, q)));
      }
      if (next > 0) vi32_store(y + next - VECTOR_BYTES, pending, LANES);
      pending = vi32_pack_quarters(codes);
      if (__builtin_expect(is_bounded, false)) pending = bytes_clamp(pending, low, high, false);
      pending ^= flip;
    }
    bytes_store(y + last, pending, tile.columns - last);
  }
}

STEP(sum_codes) { apply_to_codes(step, *tile, SUM); }
STEP(product_codes) { apply_to_codes(step, *tile, PRODUCT); }
STEP(prelu_codes) { apply_to_codes(step, *tile, PRELU); }
STEP(scaled_codes) { apply_to_codes(step, *tile, SCALED); }
STEP(sloped_codes) { apply_to_codes(step, *tile, SLOPED); }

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
