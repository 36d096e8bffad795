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

// One panel of a task's queries.
struct panel {
  const struct xc_attention* args;
  size_t head[XC_BATCH_RANK];
  size_t first_query, queries;
  size_t width;  // in elements

  float* query;  // [channels, width]
  float* sums;   // [value_channels, width]

  // The panels of a task share these.
  float* latest;   // [value_channels, width]: the sums of the current block alone
  float* weights;  // [block_keys, width]: first the logits
  float* mask;     // [block_keys, width]
  float* decoded;  // a block of keys or the scale, and then a block of values

  float headroom;  // a power of two, at most 1 / keys
  vf32 greatest[TILE_VECTORS], total[TILE_VECTORS], decay[TILE_VECTORS];
};

INLINE size_t row_index(const struct panel* panel, const struct xc_heads* tensor, size_t token) {
  size_t index = token * tensor->token_stride;
  for (int axis = 0; axis < XC_BATCH_RANK; axis++) {
    index += panel->head[axis] * tensor->head_strides[axis];
  }
  return index;
}

// Packs `count` channels, from `first` on, of each of the panel's queries.
static void pack_queries(const struct panel* panel, const struct xc_heads* tensor, size_t first, size_t count,
                         float* packed) {
  const struct matrix matrix = {
      .data = tensor->data,
      .format = tensor->format,
      .size = tensor->size,
      .offset = row_index(panel, tensor, panel->first_query) + first,
      .rows = count,
      .columns = panel->queries,
      .row_stride = 1,
      .column_stride = tensor->token_stride,
  };
  pack_panel(XC_FLOATS, &matrix, packed, panel->width);
}

// `count` rows from `first` on as fp32, with a row of A for each token.
static struct factors rows_as_reals(const struct panel* panel, const struct xc_heads* tensor, size_t first,
                                    size_t count, size_t channels, float* decoded) {
  const size_t index = row_index(panel, tensor, first);
  if (tensor->format.datatype == XC_FP32) {
    return (struct factors){.a = (const char*)((const float*)tensor->data + index),
                            .a_row_stride = tensor->token_stride * sizeof(float),
                            .a_word_stride = tensor->channel_stride * sizeof(float)};
  }
  for (size_t row = 0; row < count; row++) {
    decode_row(&tensor->format, tensor->data, index + row * tensor->token_stride, decoded + row * channels,
               channels);
  }
  return (struct factors){
      .a = (const char*)decoded, .a_row_stride = channels * sizeof(float), .a_word_stride = sizeof(float)};
}

static void load_queries(const struct panel* panel) {
  const struct xc_attention* args = panel->args;
  pack_queries(panel, &args->query, 0, args->channels, panel->query);
  if (!args->scale.data) return;
  const struct factors scale = rows_as_reals(panel, &args->scale, 0, 1, args->channels, panel->decoded);
  for (size_t channel = 0; channel < args->channels; channel++) {
    const float factor = *(const float*)(scale.a + channel * scale.a_word_stride);
    float* row = panel->query + channel * panel->width;
    for (size_t i = 0; i < panel->width; i += LANES) {
      vf32_store(row + i, vf32_load(row + i, LANES) * factor, LANES);
    }
  }
}

// y = A times `right`.
static void multiply(const struct panel* panel, struct factors factors, size_t rows, size_t depth,
                     const float* right, float* y) {
  static const int32_t zeros[TILE_COLUMNS];
  factors.b = factors.ahead = (const char*)right;
  factors.b_stride = panel->width * sizeof(float);
  factors.segments = 1;
  factors.words = depth;
  multiply_floats(&(struct strip){.factors = factors,
                                  .rows = rows,
                                  .columns = panel->width,
                                  .start = zeros,
                                  .y = y,
                                  .y_stride = panel->width});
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
INLINE void weigh_block(struct panel* panel, int vectors, size_t keys) {
  const struct xc_attention* args = panel->args;
  const float factor = args->factor, cap = args->cap, headroom = panel->headroom;
  float* const weights = panel->weights;
  const float* const mask = panel->mask;
  const size_t width = (size_t)vectors * LANES;
  const int together = vectors > 2 ? 2 : 4 / vectors;  // keys whose long chains of operations overlap
  vf32 greatest[TILE_VECTORS], total[TILE_VECTORS] = {{0}};
  UNROLL for (int v = 0; v < vectors; v++) greatest[v] = panel->greatest[v];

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
    panel->decay[v] = vf32_exp_negative(panel->greatest[v] - greatest[v]);
    panel->greatest[v] = greatest[v];
    panel->total[v] = vf32_fma(panel->total[v], panel->decay[v], total[v]);
  }
}

// Each block is summed by itself, so that no term goes through many more roundings than a block has keys.
static void add_block(struct panel* panel, size_t first_key, size_t keys, struct factors by_key,
                      struct factors values) {
  const struct xc_attention* args = panel->args;
  multiply(panel, by_key, keys, args->channels, panel->query, panel->weights);

  if (args->mask.data) pack_queries(panel, &args->mask, first_key, keys, panel->mask);
  WITH_CONSTANT(vectors, panel->width / LANES, TILE_VECTORS, weigh_block(panel, vectors, keys))

  const struct factors by_channel = {
      .a = values.a, .a_row_stride = values.a_word_stride, .a_word_stride = values.a_row_stride};
  vf32 *const sums = (vf32*)panel->sums, *const latest = (vf32*)panel->latest;
  multiply(panel, by_channel, args->value_channels, keys, panel->weights,
           first_key ? panel->latest : panel->sums);
  const size_t vectors = panel->width / LANES, end = args->value_channels * vectors;
  for (size_t v = 0; first_key && v < vectors; v++) {
    const vf32 decay = panel->decay[v];
    for (size_t i = v; i < end; i += vectors) {
      sums[i] = vf32_fma(sums[i], decay, latest[i]);
    }
  }
}

INLINE void store_outputs(const struct panel* panel, const struct codec* codec) {
  const struct xc_heads output = panel->args->output;
  const size_t channels = panel->args->value_channels;
  for (size_t query = 0; query < panel->queries; query += LANES) {
    const size_t start = row_index(panel, &output, panel->first_query + query);
    const vf32 inverse_total = 1.0f / panel->total[query / LANES];
    for (size_t channel = 0; channel < channels; channel += LANES) {
      vi32 square[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) {
        const float* sums = panel->sums + min_size(channel + i, channels - 1) * panel->width + query;
        square[i] = (vi32)(vf32_load(sums, LANES) * inverse_total);
      }
      vi32_transpose(square);
      for (size_t i = 0; i < min_size(LANES, panel->queries - query); i++) {
        store_real(codec, output.data, start + i * output.token_stride + channel, (vf32)square[i],
                   min_size(LANES, channels - channel));
      }
    }
  }
}

INLINE struct panel first_panel(const struct xc_attention* args, size_t task) {
  const size_t query_tasks = divide_up(args->queries, args->task_queries);
  struct panel own = {.args = args, .first_query = task % query_tasks * args->task_queries};
  for (size_t axis = 0, rest = task / query_tasks; rest; rest /= args->heads[axis++]) {
    own.head[axis] = rest % args->heads[axis];
  }
  return own;
}

// Returns how many there are.
INLINE size_t start_panels(const struct xc_attention* args, size_t task, float* scratch,
                           struct panel* panels) {
  const size_t width = args->panel_queries;
  struct panel next = first_panel(args, task);
  next.headroom = 1;
  for (size_t rest = args->keys - 1; rest; rest /= 2) {
    next.headroom /= 2;
  }
  for (int v = 0; v < TILE_VECTORS; v++) {
    next.greatest[v] = vf32_splat(-FLT_MAX);  // finite, so that a block masked by -inf has weights of 0
  }
  next.latest = scratch;
  next.weights = next.latest + args->value_channels * width;
  next.mask = next.weights + args->block_keys * width;
  next.query = next.mask + args->block_keys * width;
  next.decoded = next.query + (args->channels + args->value_channels) * args->task_queries;

  const size_t end = min_size(next.first_query + args->task_queries, args->queries);
  size_t count = 0;
  for (; next.first_query < end;
       next.first_query += width, next.query = next.sums + args->value_channels * width) {
    next.queries = min_size(width, end - next.first_query);
    next.width = round_up(next.queries, LANES);
    next.sums = next.query + args->channels * width;
    load_queries(&next);
    panels[count++] = next;
  }
  return count;
}

// The panels take turns with each block of keys, so that it comes from memory once.
KERNEL(attention, struct xc_attention) {
  struct panel panels[XC_QUERY_PANELS];
  const size_t count = start_panels(args, task, scratch, panels);
  for (size_t key = 0; key < args->keys; key += args->block_keys) {
    const size_t keys = min_size(args->block_keys, args->keys - key);
    const struct factors by_key =
        rows_as_reals(panels, &args->key, key, keys, args->channels, panels->decoded);
    const struct factors values = rows_as_reals(panels, &args->value, key, keys, args->value_channels,
                                                panels->decoded + keys * args->channels);
    for (size_t i = 0; i < count; i++) {
      add_block(&panels[i], key, keys, by_key, values);
    }
  }
  const struct codec codec = codec_of(args->output.format);
  for (size_t i = 0; i < count; i++) {
    if (codec.datatype == XC_FP32) {
      store_outputs(&panels[i], &(struct codec){.datatype = XC_FP32});
    } else {
      store_outputs(&panels[i], &codec);
    }
  }
}

// `count` numbers of a token as fp32. Those of another datatype go into `decoded`.
static const float* row_of(const struct panel* panel, const struct xc_heads* tensor, size_t token,
                           size_t count, float* decoded) {
  return (const float*)rows_as_reals(panel, tensor, token, 1, count, decoded).a;
}

// sums = x times a head's keys or values, which have a column for each token or for each channel.
static void multiply_by_head(const struct panel* panel, const float* x, const struct xc_heads* tensor,
                             bool by_token, size_t channels, float* sums) {
  const size_t keys = panel->args->keys;
  const struct matrix matrix = {
      .data = tensor->data,
      .format = tensor->format,
      .offset = row_index(panel, tensor, 0),
      .rows = by_token ? channels : keys,
      .columns = by_token ? keys : channels,
      .row_stride = by_token ? tensor->channel_stride : tensor->token_stride,
      .column_stride = by_token ? tensor->token_stride : tensor->channel_stride,
  };
  memset(sums, 0, round_up(matrix.columns, LANES) * sizeof(float));
  multiply_plain_row(x, &matrix, (int32_t*)sums);
}

// With so few queries that most lanes would be idle, a lane is a channel or a key.
KERNEL(attention_by_rows, struct xc_attention) {
  const struct panel own = first_panel(args, task);
  const size_t keys = args->keys, channels = args->channels, value_channels = args->value_channels;
  float *const logits = scratch, *const scaled = logits + round_up(keys, LANES);
  float* const spare = scaled + round_up(channels, LANES);

  const float* query = row_of(&own, &args->query, own.first_query, channels, scaled);
  if (args->scale.data) {
    const bool is_row = args->scale.channel_stride;
    const float* scale = row_of(&own, &args->scale, 0, is_row ? channels : 1, spare);
    FOR_EACH_VECTOR(i, n, channels, {
      vf32_store(scaled + i,
                 vf32_load(query + i, n) * (is_row ? vf32_load(scale + i, n) : vf32_splat(*scale)), LANES);
    });
    query = scaled;
  }
  multiply_by_head(&own, query, &args->key, true, channels, logits);

  const float factor = args->factor, cap = args->cap;
  const float* mask = args->mask.data ? row_of(&own, &args->mask, own.first_query, keys, spare) : NULL;
  FOR_EACH_VECTOR(i, n, mask || cap != 0 || factor != 1 ? keys : 0, {
    vf32 logit = vf32_load(logits + i, n);
    if (cap != 0) logit = cap * vf32_tanh(logit / cap);
    vf32_store(logits + i, mask ? logit * factor + vf32_load(mask + i, n) : logit * factor, LANES);
  });
  softmax_rows(logits, logits, 1, keys);

  multiply_by_head(&own, logits, &args->value, false, value_channels, spare);
  encode_row(&args->output.format, (void*)args->output.data, row_index(&own, &args->output, own.first_query),
             spare, value_channels);
}
