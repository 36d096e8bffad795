// One task of a matrix product: it stages its rows of A once, and passes each panel of B over them.
#include "packing.h"
#include "strip.h"
#include "vector/exponential.h"

CONSTANT(tile_rows, TILE_ROWS);
CONSTANT(tile_vectors, TILE_VECTORS);
CONSTANT(has_byte_dot, HAS_BYTE_DOT);

struct task {
  const struct xc_matmul* product;
  size_t a_offset, b_matrix, y_offset, bias_offset;
  size_t first_row, rows;
  size_t first_column, columns;  // of the current panel
  char* scratch;
};

// Rows of a task that are evenly spaced in Y.
struct line {
  size_t row, rows;
  size_t y_index;
};

INLINE struct line line_at(const struct task* task, size_t row) {
  const struct xc_result* y = &task->product->y;
  const size_t line = (task->first_row + row) / y->line_rows,
               position = (task->first_row + row) % y->line_rows;
  const size_t start = line / y->image_lines * y->image_stride + line % y->image_lines * y->line_stride;
  return (struct line){row, min_size(task->rows - row, y->line_rows - position),
                       task->y_offset + start + position * y->row_stride + task->first_column};
}

#define FOR_EACH_LINE(line, task) \
  for (struct line line = line_at(task, 0); line.rows; line = line_at(task, line.row + line.rows))

INLINE const float* addend_of(const struct task* task, struct line line) {
  const struct xc_result* y = &task->product->y;
  if (!y->addend) return NULL;
  return y->addend + (y->addend_is_row ? task->bias_offset + task->first_column : line.y_index);
}

INLINE size_t addend_stride(const struct xc_result* y) { return y->addend_is_row ? 0 : y->row_stride; }

INLINE size_t scale_index(const struct task* task, size_t block) {
  const struct xc_matmul* product = task->product;
  return (task->b_matrix * product->b.scale_blocks + block) * product->columns + task->first_column;
}

// The panel's bias as fp32 or int32, or zeros.
static void load_bias(const struct task* task, int32_t bias[TILE_COLUMNS]) {
  const struct xc_result* y = &task->product->y;
  const size_t first = task->bias_offset + task->first_column;
  memset(bias, 0, TILE_COLUMNS * sizeof *bias);
  if (!y->bias) return;
  if (element_size(y->bias_format.datatype) == sizeof *bias) {
    FOR_EACH_VECTOR(i, n, task->columns,
                    vi32_store(bias + i, vi32_load((const int32_t*)y->bias + first + i, n), LANES));
  } else {
    decode_row(&y->bias_format, y->bias, first, (float*)bias, task->columns);
  }
}

// Takes out of sums what A's zero point has put in, if it was not subtracted from the operands.
INLINE vi32 without_zero_point(const struct xc_matmul* product, vi32 sums, int32_t zero_point, size_t index,
                               size_t count) {
  if (!product->b.sums) return sums;
  const uint32_t zero = (uint32_t)(zero_point + byte_offset(product->a.format.datatype));
  return (vi32)((vu32)sums - zero * (vu32)vi32_load(product->b.sums + index, count));
}

static const char* find_panel(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  if (b->is_packed) {
    const size_t panels = divide_up(product->columns, b->panel_columns);
    return (const char*)b->data +
           (task->b_matrix * panels + task->first_column / b->panel_columns) * b->panel_bytes;
  }
  struct matrix matrix = {
      .data = b->data,
      .format = b->format,
      .rows = product->depth,
      .columns = task->columns,
      .row_stride = b->is_transposed ? 1 : product->columns,
      .column_stride = b->is_transposed ? product->depth : 1,
  };
  matrix.offset =
      task->b_matrix * product->depth * product->columns + task->first_column * matrix.column_stride;
  pack_panel(product->operands, &matrix, task->scratch + product->panel_offset, b->panel_columns);
  return task->scratch + product->panel_offset;
}

// Narrows a strip over the whole depth to the block that starts at `word`.
INLINE struct factors depth_block(const struct xc_matmul* product, struct factors whole, size_t word) {
  whole.a += word * sizeof(int32_t);
  whole.b += (product->operands == XC_NIBBLES ? word / 2 : word) * whole.b_stride;
  whole.words = min_size(product->block_words, product->words - word);
  return whole;
}

// Stores fp32 results from scratch, where a tile could not store them itself.
static void store_reals(const struct task* task, const float* reals) {
  const struct xc_result y = task->product->y;
  const size_t stride = task->product->b.panel_columns;
  const struct codec codec = {.datatype = y.format.datatype};
  FOR_EACH_LINE(line, task) {
    const float* addend = addend_of(task, line);
    for (size_t r = 0; r < line.rows; r++) {
      FOR_EACH_VECTOR(i, n, task->columns, {
        vf32 sum = vf32_load(reals + (line.row + r) * stride + i, LANES);
        if (addend) sum += vf32_load(addend + r * addend_stride(&y) + i, n);
        const vf32 x = vf32_clamp(sum, vf32_splat(y.low), vf32_splat(y.high));
        store_real(&codec, y.data, line.y_index + r * y.row_stride + i, y.gelu ? vf32_gelu(x, SINGLE) : x, n);
      });
    }
  }
}

// The last block of the depth, whose sums go straight to Y.
static void finish_strip(const struct task* task, struct strip strip) {
  const struct xc_matmul* product = task->product;
  const struct xc_result* y = &product->y;
  const char* const a = strip.factors.a;
  const int32_t* const start = strip.start;
  strip.is_final = true;
  strip.y_stride = y->row_stride;
  strip.addend_stride = addend_stride(y);
  FOR_EACH_LINE(line, task) {
    strip.rows = line.rows;
    strip.factors.a = a + line.row * strip.factors.a_row_stride;
    strip.start = start + line.row * strip.start_stride;
    strip.y = (char*)y->data + line.y_index * element_size(y->format.datatype);
    strip.addend = addend_of(task, line);
    multiply_strip(product->operands, &strip);
  }
}

// Sums carry over from one block of the depth to the next, unrounded.
static void multiply_panel(const struct task* task, struct strip strip) {
  const struct xc_matmul* product = task->product;
  int32_t start[TILE_COLUMNS];
  float scales[TILE_COLUMNS];
  load_bias(task, start);
  if (product->b.scales) {
    FOR_EACH_VECTOR(i, n, task->columns, {
      const size_t index = scale_index(task, 0) + i;
      const vi32 bias = vi32_load(start + i, LANES);
      vi32_store(start + i, without_zero_point(product, bias, product->a.format.zero_point, index, n), LANES);
      vf32_store(scales + i, vf32_load(product->b.scales + index, n), LANES);
    });
  }
  strip.start = start;
  strip.scales = scales;

  const struct factors whole = strip.factors;
  const bool needs_pass = product->y.gelu || element_size(product->y.format.datatype) == 2;
  size_t word = 0;
  for (; word + product->block_words < product->words; word += product->block_words) {
    strip.factors = depth_block(product, whole, word);
    multiply_strip(product->operands, &strip);
    strip.start = strip.y;
    strip.start_stride = strip.y_stride;
  }
  strip.factors = depth_block(product, whole, word);
  if (needs_pass) {
    multiply_strip(product->operands, &strip);
    store_reals(task, strip.y);
  } else {
    finish_strip(task, strip);
  }
}

// Adds one block's sums, as real numbers, to `start`: the bias, or the blocks before it.
static void dequantize_block(const struct task* task, size_t block, const int32_t* sums, const float* start,
                             size_t start_stride, float* reals) {
  const struct xc_matmul product = *task->product;
  const struct xc_left* a = &product.a;
  const size_t stride = product.b.panel_columns, first = scale_index(task, block);
  const size_t image_rows = (size_t)(a->vertical.outputs * a->horizontal.outputs);
  const struct xc_row_quantization* image =
      a->quantization + task->a_offset / a->quantization_span + task->first_row / image_rows;
  for (size_t r = 0, position = task->first_row % image_rows; r < task->rows; r++) {
    const struct xc_row_quantization quantization = *image;
    FOR_EACH_VECTOR(i, n, task->columns, {
      const vi32 raw = vi32_load(sums + r * stride + i, LANES);
      const vf32 sum =
          vf32_from_i32(without_zero_point(&product, raw, quantization.zero_point, first + i, n));
      const vf32 steps = sum * vf32_load(product.b.scales + first + i, n);
      const vf32 before = vf32_load(start + r * start_stride + i, LANES);
      vf32_store(reals + r * stride + i, vf32_fma(steps, vf32_splat(quantization.scale), before), LANES);
    });
    if (++position == image_rows) position = 0, image++;
  }
}

// With qdint8, each block of the depth has its own scales.
static void multiply_dynamic_panel(const struct task* task, struct strip strip) {
  static const int32_t zeros[TILE_COLUMNS];
  const struct xc_matmul* product = task->product;
  const struct factors whole = strip.factors;
  float* reals = (float*)(task->scratch + product->reals_offset);
  int32_t bias[TILE_COLUMNS];
  load_bias(task, bias);
  strip.start = zeros;
  for (size_t block = 0; block < product->b.scale_blocks; block++) {
    strip.factors = depth_block(product, whole, block * product->block_words);
    multiply_strip(product->operands, &strip);
    dequantize_block(task, block, strip.y, block ? reals : (const float*)bias, block ? strip.y_stride : 0,
                     reals);
  }
  store_reals(task, reals);
}

KERNEL(matmul, struct xc_matmul) {
  const size_t column_tasks = divide_up(args->columns, args->task_columns);
  const size_t row_tasks = divide_up(args->rows, args->task_rows);
  const size_t first_column = task % column_tasks * args->task_columns;
  const size_t end_column = min_size(first_column + args->task_columns, args->columns);
  struct task own = {
      .product = args, .first_row = task / column_tasks % row_tasks * args->task_rows, .scratch = scratch};
  own.rows = min_size(args->task_rows, args->rows - own.first_row);
  for (size_t axis = 0, rest = task / column_tasks / row_tasks; rest; rest /= args->batch[axis++].size) {
    const struct xc_batch_axis* batch = &args->batch[axis];
    own.a_offset += rest % batch->size * batch->a_stride;
    own.b_matrix += rest % batch->size * batch->b_stride;
    own.y_offset += rest % batch->size * batch->y_stride;
    own.bias_offset += rest % batch->size * batch->bias_stride;
  }

  struct strip strip = {
      .factors = {.a = scratch, .a_row_stride = args->staged_stride, .a_word_stride = sizeof(int32_t)},
      .rows = own.rows,
      .y = own.scratch + args->sums_offset,
      .y_stride = args->b.panel_columns,
      .result = &args->y,
  };
  strip.factors.b_stride = args->b.panel_columns * (args->operands == XC_HALVES ? 2 : 4);
  if (args->a.in_place) {
    strip.factors.a =
        (const char*)((const int32_t*)args->a.data + own.a_offset + own.first_row * args->a.pixel_stride);
    strip.factors.a_row_stride = args->a.pixel_stride * sizeof(int32_t);
  } else {
    stage_rows(args, own.a_offset, own.first_row, own.rows, scratch);
  }

  for (own.first_column = first_column; own.first_column < end_column; own.first_column += own.columns) {
    strip.columns = own.columns = min_size(args->b.panel_columns, end_column - own.first_column);
    strip.factors.b = find_panel(&own);
    if (args->a.quantization) {
      multiply_dynamic_panel(&own, strip);
    } else {
      multiply_panel(&own, strip);
    }
  }
}
