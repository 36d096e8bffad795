// softmax(logits) times the values, where the logits come from the queries times the keys.
#pragma once

#include <stddef.h>

#include "format.h"
#include "matmul.h"

#define XC_QUERY_PANELS 8  // the most that a task has

// A matrix for each head, with a row for each token. The strides are in elements, and 0 broadcasts.
struct xc_heads {
  void* data;
  struct xc_format format;
  size_t size;  // of the whole tensor
  size_t head_strides[XC_BATCH_RANK];
  size_t token_stride;
  size_t channel_stride;  // 1, unless these are fp32 keys or values
};

// A task takes `task_queries` queries of one head through all keys, `block_keys` at a time.
// `attention_by_rows` takes one query of floats through all keys at once, and its scratch holds a row of each
// kind.
struct xc_attention {
  struct xc_heads query, key, value, output;
  struct xc_heads mask;   // optional; a query's row has a channel for each key
  struct xc_heads scale;  // optional; one row that multiplies each query
  float factor;           // multiplies the logits
  float cap;              // 0 for none

  size_t heads[XC_BATCH_RANK];  // the batch dimensions too, from the innermost
  size_t queries, keys, channels, value_channels;
  size_t task_queries, panel_queries, block_keys;
};
