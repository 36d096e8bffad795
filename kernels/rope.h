// Rotary position embedding.
#pragma once

#include <stddef.h>

#include "format.h"

// Tokens are counted through the batch, and task t does those from t * task_tokens on.
struct xc_rope {
  const void* x;
  const void* weights;
  void* y;
  struct xc_format format, weights_format;
  struct xc_rescaling output;
  size_t tokens, task_tokens, sequence_length, heads, channels;
};
