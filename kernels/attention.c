// Everything here is transposed: a lane is a query. Keys and values are then left operands, which need no
// packing, the weights come out as a panel, and the softmax never sums across lanes. It sees one block of
// keys at a time, and scales down what it has summed whenever the greatest logit grows.
#include "attention.h"

#include <float.h>

#include "packing.h"
#include "plain_row.h"
#include "softmax_rows.h"
#include "strip.h"
#include "vector/exponential.h"
#include "vector/transpose.h"

struct task {
  const struct xc_attention* args;
  size_t head[XC_BATCH_RANK];
  size_t first_query, queries;
  size_t width;  // of the panels, in elements

  float* query;    // [channels, width]
  float* sums;     // [value_channels, width]
  float* latest;   // the same, of the current block alone
  float* weights;  // [block_keys, width]: first the logits
  float* mask;     // [block_keys, width]
  float* decoded;  // a block of keys or values, or the scale

  float headroom;  // a power of two, at most 1 / keys
  vf32 greatest[TILE_VECTORS], total[TILE_VECTORS], decay[TILE_VECTORS];
};

INLINE size_t row_index(const struct task* task, const struct xc_heads* tensor, size_t token) {
  size_t index = token * tensor->token_stride;
  for (int axis = 0; axis < XC_BATCH_RANK; axis++) {
    index += task->head[axis] * tensor->head_strides[axis];
  }
  return index;
}

// Packs `count` channels, from `first` on, of each of the task's queries.
static void pack_queries(const struct task* task, const struct xc_heads* tensor, size_t first, size_t count,
                         float* panel) {
  const struct matrix matrix = {
      .data = tensor->data,
      .format = tensor->format,
      .offset = row_index(task, tensor, task->first_query) + first,
      .rows = count,
      .columns = task->queries,
      .row_stride = 1,
      .column_stride = tensor->token_stride,
  };
  pack_panel(XC_FLOATS, &matrix, panel, task->width);
}

// `count` rows from `first` on as fp32, with a row of A for each token.
static struct factors rows_as_reals(const struct task* task, const struct xc_heads* tensor, size_t first,
                                    size_t count, size_t channels) {
  const size_t index = row_index(task, tensor, first);
  if (tensor->format.datatype == XC_FP32) {
    return (struct factors){.a = (const char*)((const float*)tensor->data + index),
                            .a_row_stride = tensor->token_stride * sizeof(float),
                            .a_word_stride = tensor->channel_stride * sizeof(float)};
  }
  for (size_t row = 0; row < count; row++) {
    decode_row(&tensor->format, tensor->data, index + row * tensor->token_stride,
               task->decoded + row * channels, channels);
  }
  return (struct factors){.a = (const char*)task->decoded,
                          .a_row_stride = channels * sizeof(float),
                          .a_word_stride = sizeof(float)};
}

static void load_queries(const struct task* task) {
  const struct xc_attention* args = task->args;
  pack_queries(task, &args->query, 0, args->channels, task->query);
  if (!args->scale.data) return;
  const struct factors scale = rows_as_reals(task, &args->scale, 0, 1, args->channels);
  for (size_t channel = 0; channel < args->channels; channel++) {
    const float factor = *(const float*)(scale.a + channel * scale.a_word_stride);
    float* row = task->query + channel * task->width;
    for (size_t i = 0; i < task->width; i += LANES) {
      vf32_store(row + i, vf32_load(row + i, LANES) * factor, LANES);
    }
  }
}

// y = A times `panel`.
static void multiply(const struct task* task, struct factors factors, size_t rows, size_t depth,
                     const float* panel, float* y) {
  static const int32_t zeros[TILE_COLUMNS];
  factors.b = factors.ahead = (const char*)panel;
  factors.b_stride = task->width * sizeof(float);
  factors.segments = 1;
  factors.words = depth;
  multiply_floats(&(struct strip){.factors = factors,
                                  .rows = rows,
                                  .columns = task->width,
                                  .start = zeros,
                                  .y = y,
                                  .y_stride = task->width});
}

#define FOR_EACH_PANEL_VECTOR(index, v, rows, vectors)                                   \
  for (size_t start = 0; start < (rows) * (vectors) * LANES; start += (vectors) * LANES) \
  UNROLL for (size_t v = 0, index = start; v < (size_t)(vectors); v++, index += LANES)

// Turns the logits of a constant number of keys into weights, and adds those to `total`.
INLINE void weigh_keys(float* logits, int keys, int vectors, const vf32* greatest, float headroom,
                       vf32* total) {
  vf32 weights[8];
  UNROLL for (int i = 0; i < keys * vectors; i++) {
    const vf32 distance = vf32_load(logits + i * LANES, LANES) - greatest[i % vectors];
#ifdef HAS_EXPONENT_INSTRUCTIONS
    weights[i] = vf32_exp2_negative(distance * LOG2_E) * headroom;
#else
    weights[i] = vf32_exp_flushing(distance) * headroom;
#endif
  }
  UNROLL for (int i = 0; i < keys * vectors; i++) vf32_store(logits + i * LANES, weights[i], LANES);
  UNROLL for (int i = vectors; i < keys * vectors; i++) weights[i % vectors] += weights[i];
  UNROLL for (int v = 0; v < vectors; v++) total[v] += weights[v];
}

// Turns a block's logits into weights, and finds how much what came before decays. The weights are scaled to
// sum to at most 1, so that their sum with the values cannot overflow.
INLINE void weigh_block(struct task* task, int vectors, size_t keys) {
  const struct xc_attention* args = task->args;
  const float factor = args->factor, cap = args->cap, headroom = task->headroom;
  float* const weights = task->weights;
  const float* const mask = task->mask;
  const size_t width = (size_t)vectors * LANES;
  const int together = vectors > 2 ? 2 : 4 / vectors;  // keys whose long chains of operations overlap
  vf32 greatest[TILE_VECTORS], total[TILE_VECTORS] = {{0}};
  UNROLL for (int v = 0; v < vectors; v++) greatest[v] = task->greatest[v];

  for (size_t i = 0; cap != 0 && i < keys * width; i += LANES) {
    vf32_store(weights + i, cap * vf32_tanh(vf32_load(weights + i, LANES) / cap), LANES);
  }
  if (args->mask.data || factor != 1) {
    const bool has_mask = args->mask.data;
    FOR_EACH_PANEL_VECTOR(i, v, keys, vectors) {
      vf32 logit = vf32_load(weights + i, LANES) * factor;
      if (has_mask) logit += vf32_load(mask + i, LANES);
      vf32_store(weights + i, logit, LANES);
      greatest[v] = vf32_max(logit, greatest[v]);
    }
  } else {
    FOR_EACH_PANEL_VECTOR(i, v, keys, vectors)
    greatest[v] = vf32_max(vf32_load(weights + i, LANES), greatest[v]);
  }

  size_t key = 0;
  for (; key + together <= keys; key += together) {
    weigh_keys(weights + key * width, together, vectors, greatest, headroom, total);
  }
  for (; key < keys; key++) {
    weigh_keys(weights + key * width, 1, vectors, greatest, headroom, total);
  }
  UNROLL for (int v = 0; v < vectors; v++) {
    task->decay[v] = vf32_exp_negative(task->greatest[v] - greatest[v]);
    task->greatest[v] = greatest[v];
    task->total[v] = vf32_fma(task->total[v], task->decay[v], total[v]);
  }
}

// Each block is summed by itself, so that no term goes through many more roundings than a block has keys.
static void add_block(struct task* task, size_t first_key, size_t keys) {
  const struct xc_attention* args = task->args;
  const struct factors by_key = rows_as_reals(task, &args->key, first_key, keys, args->channels);
  multiply(task, by_key, keys, args->channels, task->query, task->weights);

  if (args->mask.data) pack_queries(task, &args->mask, first_key, keys, task->mask);
  WITH_CONSTANT(vectors, task->width / LANES, TILE_VECTORS, weigh_block(task, vectors, keys))

  const struct factors values = rows_as_reals(task, &args->value, first_key, keys, args->value_channels);
  const struct factors by_channel = {
      .a = values.a, .a_row_stride = values.a_word_stride, .a_word_stride = values.a_row_stride};
  vf32 *const sums = (vf32*)task->sums, *const latest = (vf32*)task->latest;
  multiply(task, by_channel, args->value_channels, keys, task->weights,
           first_key ? task->latest : task->sums);
  const size_t vectors = task->width / LANES, end = args->value_channels * vectors;
  for (size_t v = 0; first_key && v < vectors; v++) {
    const vf32 decay = task->decay[v];
    for (size_t i = v; i < end; i += vectors) {
      sums[i] = vf32_fma(sums[i], decay, latest[i]);
    }
  }
}

INLINE void store_outputs(const struct task* task, const struct codec* codec) {
  const struct xc_heads output = task->args->output;
  const size_t channels = task->args->value_channels;
  for (size_t query = 0; query < task->queries; query += LANES) {
    const size_t start = row_index(task, &output, task->first_query + query);
    const vf32 inverse_total = 1.0f / task->total[query / LANES];
    for (size_t channel = 0; channel < channels; channel += LANES) {
      vi32 square[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) {
        const float* sums = task->sums + min_size(channel + i, channels - 1) * task->width + query;
        square[i] = (vi32)(vf32_load(sums, LANES) * inverse_total);
      }
      vi32_transpose(square);
      for (size_t i = 0; i < min_size(LANES, task->queries - query); i++) {
        store_real(codec, output.data, start + i * output.token_stride + channel, (vf32)square[i],
                   min_size(LANES, channels - channel));
      }
    }
  }
}

INLINE struct task start_task(const struct xc_attention* args, size_t task) {
  const size_t query_tasks = divide_up(args->queries, args->task_queries);
  struct task own = {.args = args, .first_query = task % query_tasks * args->task_queries};
  for (size_t axis = 0, rest = task / query_tasks; rest; rest /= args->heads[axis++]) {
    own.head[axis] = rest % args->heads[axis];
  }
  return own;
}

KERNEL(attention, struct xc_attention) {
  struct task own = start_task(args, task);
  own.headroom = 1;
  for (size_t rest = args->keys - 1; rest; rest /= 2) {
    own.headroom /= 2;
  }
  own.queries = min_size(args->task_queries, args->queries - own.first_query);
  own.width = round_up(own.queries, LANES);
  own.query = scratch;
  own.sums = own.query + args->channels * own.width;
  own.latest = own.sums + args->value_channels * own.width;
  own.weights = own.latest + args->value_channels * own.width;
  own.mask = own.weights + args->block_keys * own.width;
  own.decoded = own.mask + args->block_keys * own.width;
  for (int v = 0; v < TILE_VECTORS; v++) {
    own.greatest[v] = vf32_splat(-FLT_MAX);  // finite, so that a block masked by -inf has weights of 0
  }

  load_queries(&own);
  for (size_t key = 0; key < args->keys; key += args->block_keys) {
    add_block(&own, key, min_size(args->block_keys, args->keys - key));
  }
  const struct codec codec = codec_of(args->output.format);
  store_outputs(&own, &codec);
}

INLINE float* row_of(const struct task* task, const struct xc_heads* tensor, size_t token) {
  return (float*)tensor->data + row_index(task, tensor, token);
}

// With so few queries that most lanes would be idle, a lane is a channel or a key.
KERNEL(attention_by_rows, struct xc_attention) {
  const struct task own = start_task(args, task);
  const size_t keys = args->keys, channels = args->channels, value_channels = args->value_channels;
  float *const logits = scratch, *const scaled = logits + round_up(keys, LANES);

  const float* query = row_of(&own, &args->query, own.first_query);
  if (args->scale.data) {
    const float* scale = row_of(&own, &args->scale, 0);
    const bool is_row = args->scale.channel_stride;
    FOR_EACH_VECTOR(i, n, channels, {
      vf32_store(scaled + i,
                 vf32_load(query + i, n) * (is_row ? vf32_load(scale + i, n) : vf32_splat(*scale)), LANES);
    });
    query = scaled;
  }
  memset(logits, 0, keys * sizeof(float));
  const struct plain_matrix by_key = {row_of(&own, &args->key, 0), channels, keys, args->key.channel_stride,
                                      args->key.token_stride};
  multiply_plain_row(query, &by_key, logits);

  const float factor = args->factor, cap = args->cap;
  const float* mask = args->mask.data ? row_of(&own, &args->mask, own.first_query) : NULL;
  FOR_EACH_VECTOR(i, n, mask || cap != 0 || factor != 1 ? keys : 0, {
    vf32 logit = vf32_load(logits + i, n);
    if (cap != 0) logit = cap * vf32_tanh(logit / cap);
    vf32_store(logits + i, mask ? logit * factor + vf32_load(mask + i, n) : logit * factor, LANES);
  });
  softmax_rows(logits, logits, 1, keys);

  float* const output = row_of(&own, &args->output, own.first_query);
  memset(output, 0, value_channels * sizeof(float));
  const struct plain_matrix by_channel = {row_of(&own, &args->value, 0), keys, value_channels,
                                          args->value.token_stride, args->value.channel_stride};
  multiply_plain_row(logits, &by_channel, output);
}
