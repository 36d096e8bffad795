// Turns runs of a tensor's elements into vectors of a matrix product's operands.
#pragma once

#include "codec.h"
#include "matmul.h"

typedef int16_t vi16 __attribute__((vector_size(sizeof(vi32))));
typedef uint8_t vu8 __attribute__((vector_size(sizeof(vi32))));

// How a kind of element becomes a kind of operand.
enum staging { COPY_WORDS, DECODE_FP16, DECODE_BF16, DECODE_BYTES, WIDEN_BYTES, SHIFT_BYTES };

INLINE size_t source_size(enum staging staging) {
  return staging == COPY_WORDS ? 4 : staging < DECODE_BYTES ? 2 : 1;
}
INLINE size_t staged_size(enum staging staging) {
  return staging < WIDEN_BYTES ? 4 : staging == WIDEN_BYTES ? 2 : 1;
}

// How many elements make a vector of operands.
INLINE size_t vector_elements(enum staging staging) { return sizeof(vi32) / staged_size(staging); }

struct stager {
  const char* end;  // of the tensor
  uint8_t flip;     // adds 128 to a code, or nothing
  int16_t zero;     // the zero point, after that
  float scale;
};

// For codes that lose their zero point. They are made unsigned first.
INLINE struct stager centring_stager(struct xc_format format) {
  const uint8_t flip = format.datatype == XC_QINT8 ? 128 : 0;
  return (struct stager){.flip = flip, .zero = (int16_t)(format.zero_point + flip), .scale = format.scale};
}

// Up to LANES codes without their zero point, as int32.
INLINE vi32 load_centred(struct stager stager, const char* from, size_t count) {
  return (vi32_load_u8(from, count) ^ stager.flip) - stager.zero;
}

// One vector of operands.
INLINE vi32 stage_vector(enum staging staging, struct stager stager, const char* from) {
  switch (staging) {
    case DECODE_FP16:
      return (vi32)vf32_load_f16(from, LANES);
    case DECODE_BF16:
      return (vi32)vf32_load_bf16(from, LANES);
    case DECODE_BYTES:
      return (vi32)(vf32_from_i32(load_centred(stager, from, LANES)) * stager.scale);
    case WIDEN_BYTES:  // The sign that this load extends is cut off again.
      return (vi32)((((vi16)vi32_load_i8_pairs(from) & 0xFF) ^ (int16_t)stager.flip) - stager.zero);
    case SHIFT_BYTES:
      return (vi32)((vu8)vi32_load(from, LANES) ^ stager.flip);
    default:
      return vi32_load(from, LANES);
  }
}

// The same from `count` elements, as if zero bytes followed them.
INLINE vi32 stage_part(enum staging staging, struct stager stager, const char* from, size_t count) {
  if (staging == COPY_WORDS) return vi32_load(from, count);
  const vi32 elements = bytes_load(from, count * source_size(staging));
  return stage_vector(staging, stager, (const char*)&elements);
}
