// Loads and stores that convert between any of the six datatypes and fp32.
#pragma once

#include "format.h"
#include "kernel.h"

// A format, ready for use in a loop.
struct codec {
  enum xc_datatype datatype;
  vf32 scale, inverse_scale;
  vf32 lowest, highest;  // the range of code - zero_point
  vi32 zero_point;
};

INLINE size_t element_size(enum xc_datatype datatype) {
  return datatype == XC_FP32 || datatype == XC_INT32 ? 4 : datatype == XC_FP16 || datatype == XC_BF16 ? 2 : 1;
}

INLINE struct codec codec_of(struct xc_format format) {
  const int32_t lowest = (format.datatype == XC_QINT8 ? INT8_MIN : 0) - format.zero_point;
  return (struct codec){
      .datatype = format.datatype,
      .scale = vf32_splat(format.scale),
      .inverse_scale = vf32_splat(1.0f / format.scale),
      .lowest = vf32_splat((float)lowest),
      .highest = vf32_splat((float)(lowest + 255)),
      .zero_point = vi32_splat(format.zero_point),
  };
}

INLINE vf32 dequantize(const struct codec* codec, vi32 codes) {
  return vf32_from_i32(codes - codec->zero_point) * codec->scale;
}

// The nearest codes to numbers that are already divided by the scale, for vi32_store_8. NaN gives the zero
// point, though only in the low bits.
INLINE vi32 quantize_steps(const struct codec* codec, vf32 steps) {
  return vi32_add(vi32_from_f32(vf32_clamp(steps, codec->lowest, codec->highest)), codec->zero_point);
}

// Stores 4 * LANES codes, given as their distances from the zero point, with saturation.
INLINE void store_codes(void* to, const vi32 steps[4], bool is_signed, int32_t zero_point) {
  const vi32 bytes = vi32_pack_i8(steps, is_signed ? zero_point : zero_point - 128);
  const vi32 codes = is_signed ? bytes : (vi32)((vu32)bytes ^ 0x80808080);
  memcpy(to, &codes, sizeof codes);
}

// A vector of the code that is nearest to `steps` from the zero point.
INLINE vi32 splat_code(float steps, int32_t zero_point) {
  const uint8_t code = (uint8_t)(vi32_from_f32(vf32_splat(steps))[0] + zero_point);
  return splat_element(&code, 1);
}

INLINE vi32 bytes_clamp(vi32 x, vi32 low, vi32 high, bool is_signed) {
  return bytes_min(bytes_max(x, low, is_signed), high, is_signed);
}

// The numbers that `count` elements stand for, from element `index` of `data` on. Other lanes are finite
// but, for a quantized type, not zero.
INLINE vf32 load_real(const struct codec* codec, const void* data, size_t index, size_t count) {
  switch (codec->datatype) {
    case XC_FP32:
      return vf32_load((const float*)data + index, count);
    case XC_FP16:
      return vf32_load_f16((const uint16_t*)data + index, count);
    case XC_BF16:
      return vf32_load_bf16((const uint16_t*)data + index, count);
    case XC_QINT8:
      return dequantize(codec, vi32_load_i8((const int8_t*)data + index, count));
    case XC_QUINT8:
      return dequantize(codec, vi32_load_u8((const uint8_t*)data + index, count));
    default:
      return vf32_from_i32(vi32_load((const int32_t*)data + index, count));
  }
}

// Rounds to nearest, ties to even. The integer types saturate.
INLINE void store_real(const struct codec* codec, void* data, size_t index, vf32 x, size_t count) {
  switch (codec->datatype) {
    case XC_FP32:
      vf32_store((float*)data + index, x, count);
      break;
    case XC_FP16:
      vf32_store_f16((uint16_t*)data + index, x, count);
      break;
    case XC_BF16:
      vf32_store_bf16((uint16_t*)data + index, x, count);
      break;
    case XC_QINT8:
    case XC_QUINT8:
      vi32_store_8((uint8_t*)data + index, quantize_steps(codec, x * codec->inverse_scale), count);
      break;
    default:
      vi32_store((int32_t*)data + index, vi32_from_f32_saturating(x), count);
  }
}

#define DATATYPE_CASE(codec, constant, ...) \
  case constant: {                          \
    (codec).datatype = constant;            \
    __VA_ARGS__;                            \
    break;                                  \
  }

// Compiles the statement once for each datatype, with `codec.datatype` a constant. That takes the switch
// out of a hot loop at six times the code: elsewhere, prefer decode_row and encode_row.
#define FOR_DATATYPE_OF(codec, ...)              \
  switch ((codec).datatype) {                    \
    DATATYPE_CASE(codec, XC_FP32, __VA_ARGS__)   \
    DATATYPE_CASE(codec, XC_FP16, __VA_ARGS__)   \
    DATATYPE_CASE(codec, XC_BF16, __VA_ARGS__)   \
    DATATYPE_CASE(codec, XC_QINT8, __VA_ARGS__)  \
    DATATYPE_CASE(codec, XC_QUINT8, __VA_ARGS__) \
    DATATYPE_CASE(codec, XC_INT32, __VA_ARGS__)  \
  }

// load_real and store_real over `count` consecutive elements, from element `index` of `data` on.
#define decode_row SHARED(decode_row)
#define encode_row SHARED(encode_row)
void decode_row(const struct xc_format* format, const void* data, size_t index, float* reals, size_t count);
void encode_row(const struct xc_format* format, void* data, size_t index, const float* reals, size_t count);
