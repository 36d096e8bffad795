// One task of a matrix product: it stages its rows of A once, and passes each panel of B over them.
#include "packing.h"
#include "plain_row.h"
#include "row.h"
#include "strip.h"
#include "vector/exponential.h"

CONSTANT(tile_rows, TILE_ROWS);
CONSTANT(tile_vectors, TILE_VECTORS);
CONSTANT(row_columns, ROW_COLUMNS);
CONSTANT(nibble_bias, NIBBLE_BIAS);
CONSTANT(has_byte_dot, HAS_BYTE_DOT);

struct position {
  size_t image, line, row;
};

INLINE struct position position_of(const struct xc_matmul* product, size_t row) {
  const size_t line = row / product->line_rows;
  return (struct position){line / product->image_lines, line % product->image_lines,
                           row % product->line_rows};
}

INLINE size_t index_in(const struct xc_layout* layout, struct position at) {
  return at.image * layout->image_stride + at.line * layout->line_stride + at.row * layout->row_stride;
}

struct task {
  const struct xc_matmul* product;
  size_t a_offset, b_matrix, y_offset, bias_offset;
  struct position first;
  size_t rows;
  const char* cells;  // from the first row's on
  const struct xc_row_quantization* quantization;
  char* scratch;
  float* row_sums;  // of A's real numbers, if B has offsets

  size_t first_column, columns;  // of the current panel
  const char* panel;
  int32_t* partials;  // the panel's sums so far, or its fp32 results before their last pass
};

// Rows of a task that are evenly spaced, in A and in Y.
struct line {
  struct position at;
  size_t row, rows;
};

INLINE struct line first_line(const struct task* task) {
  return (struct line){task->first, 0, min_size(task->rows, task->product->line_rows - task->first.row)};
}

INLINE struct line next_line(const struct task* task, struct line line) {
  const bool ends_image = line.at.line + 1 == task->product->image_lines;
  const struct position at = {line.at.image + ends_image, ends_image ? 0 : line.at.line + 1, 0};
  const size_t row = line.row + line.rows;
  return (struct line){at, row, min_size(task->rows - row, task->product->line_rows)};
}

#define FOR_EACH_LINE(line, task) \
  for (struct line line = first_line(task); line.rows; line = next_line(task, line))

INLINE size_t y_index(const struct task* task, struct line line) {
  return task->y_offset + index_in(&task->product->y.layout, line.at) + task->first_column;
}

INLINE const float* addend_of(const struct task* task, struct line line) {
  const struct xc_result* y = &task->product->y;
  if (!y->addend) return NULL;
  return y->addend + (y->addend_is_row ? task->bias_offset + task->first_column : y_index(task, line));
}

INLINE size_t addend_stride(const struct xc_result* y) { return y->addend_is_row ? 0 : y->layout.row_stride; }

// What the current columns have, in whole vectors.
struct columns {
  int32_t bias[ROW_COLUMNS];  // fp32 or int32
  int32_t sums[ROW_COLUMNS];
  float scales[ROW_COLUMNS];
};

INLINE void copy_columns(const struct task* task, void* to, const void* from, size_t first) {
  FOR_EACH_VECTOR(i, n, task->columns, {
    vi32_store((int32_t*)to + i, from ? vi32_load((const int32_t*)from + first + i, n) : vi32_splat(0),
               LANES);
  });
}

static void load_bias(const struct task* task, void* to) {
  const struct xc_result* y = &task->product->y;
  const size_t first = task->bias_offset + task->first_column;
  const bool is_narrow = element_size(y->bias_format.datatype) < sizeof(int32_t);
  copy_columns(task, to, is_narrow ? NULL : y->bias, first);
  if (is_narrow) decode_row(&y->bias_format, y->bias, first, to, task->columns);
}

INLINE void load_scales(const struct task* task, struct columns* columns) {
  const struct xc_right* b = &task->product->b;
  const size_t first = task->b_matrix * task->product->columns + task->first_column;
  copy_columns(task, columns->scales, b->scales, first);
  copy_columns(task, columns->sums, b->sums, first);
}

INLINE struct blocks blocks_of(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  if (!b->block_scales) return (struct blocks){0};
  return (struct blocks){
      b->block_scales + task->first_column * (product->segment_words / product->block_words),
      b->block_scale_type, product->block_words, b->real_sums + task->first_column};
}

// Takes out of the bias what A's zero point will put into the sums.
static void cancel_zero_point(const struct task* task, struct columns* columns) {
  const struct xc_format format = task->product->a.format;
  const uint32_t zero = (uint32_t)(format.zero_point + byte_offset(format.datatype));
  for (size_t i = 0; i < task->columns; i += LANES) {
    const vu32 bias =
        (vu32)vi32_load(columns->bias + i, LANES) - zero * (vu32)vi32_load(columns->sums + i, LANES);
    vi32_store(columns->bias + i, (vi32)bias, LANES);
  }
}

INLINE bool is_packed(const struct xc_right* b) {
  return b->packing != XC_DEPTH_FIRST && b->packing != XC_COLUMNS_FIRST;
}

INLINE const char* packed_panel(const struct task* task) {
  const struct xc_right* b = &task->product->b;
  const size_t index = task->b_matrix * divide_up(task->product->columns, b->panel_columns) +
                       task->first_column / b->panel_columns;
  return (const char*)b->data + index * b->panel_bytes;
}

static const char* find_panel(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  char* const scratch = task->scratch + product->panel_offset;
  if (is_packed(b)) {
    const char* panel = packed_panel(task);
    if (b->packing == XC_PACKED) return panel;
    if (b->packing == XC_PACKED_CRUMBS) {
      widen_crumbs(panel, divide_up(product->segment_words, 4), scratch, b->panel_columns);
    } else {
      widen_nibbles(panel, product->segment_words / 2, scratch, b->panel_columns);
    }
    return scratch;
  }
  struct matrix matrix = {
      .data = b->data,
      .format = b->format,
      .rows = product->depth,
      .columns = task->columns,
      .row_stride = b->packing == XC_DEPTH_FIRST ? product->columns : 1,
      .column_stride = b->packing == XC_DEPTH_FIRST ? 1 : product->depth,
  };
  matrix.offset =
      task->b_matrix * product->depth * product->columns + task->first_column * matrix.column_stride;
  pack_panel(product->operands, &matrix, scratch, b->panel_columns);
  return scratch;
}

// The block of the depth that starts at `word`: the whole of it, or a part of one segment.
INLINE struct factors depth_block(const struct task* task, size_t word) {
  const struct xc_matmul* product = task->product;
  const size_t length = product->segment_words;
  struct factors block = {
      .a = task->cells,
      .a_row_stride = product->a.layout.row_stride * product->a.cell_bytes,
      .a_segment_stride = product->a.segment_stride,
      .a_word_stride = sizeof(int32_t),
      .b = task->panel,
      .b_stride = product->b.panel_columns * right_word_size(product->operands),
      .segments = product->segments,
      .words = length,
  };
  if (!task->quantization && product->block_words < product->segments * length) {
    block.a += word / length * block.a_segment_stride + word % length * sizeof(int32_t);
    block.b += word / words_per_step(product->operands) * block.b_stride;
    block.segments = 1;
    block.words = min_size(product->block_words, length - word % length);
  }

  // Packed weights are read in the order in which they lie.
  const size_t bytes = block.segments * block.words / words_per_step(product->operands) * block.b_stride;
  if (product->b.packing == XC_PACKED) {
    prefetch_meanwhile(&block, block.b + bytes, bytes, task->rows);
  } else if (is_packed(&product->b)) {
    prefetch_meanwhile(&block, packed_panel(task) + product->b.panel_bytes, product->b.panel_bytes,
                       task->rows);
  } else {
    block.ahead = block.b;
  }
  return block;
}

// Runs one block over each line. It goes on from the partials, unless it is the first, and ends in them or in
// Y.
INLINE void multiply_block(const struct task* task, const struct columns* columns, struct factors block,
                           bool is_first, bool to_y) {
  static const int32_t zeros[TILE_COLUMNS];
  static const struct xc_bounds unbounded = {.low = -INFINITY, .high = INFINITY};
  const struct xc_matmul* product = task->product;
  const struct xc_left* a = &product->a;
  const struct xc_result* y = &product->y;
  const size_t width = product->b.panel_columns, first_cell = index_in(&a->layout, task->first);
  FOR_EACH_LINE(line, task) {
    int32_t* const partials = task->partials + line.row * width;
    const int32_t* const before = is_first ? columns->bias : partials;
    const size_t before_stride = is_first ? 0 : width;
    const bool is_dynamic = task->quantization;
    struct strip strip = {
        .factors = from_row(block, line.row),
        .rows = line.rows,
        .columns = task->columns,
        .start = is_dynamic ? zeros : before,
        .start_stride = before_stride,
        .ending = is_dynamic ? DEQUANTIZE
                  : to_y     ? FINISH
                             : KEEP_SUMS,
        .y = to_y ? (void*)((char*)y->data + y_index(task, line) * element_size(y->format.datatype))
                  : partials,
        .y_stride = to_y ? y->layout.row_stride : width,
        .addend = is_dynamic ? (const float*)before : addend_of(task, line),
        .addend_stride = is_dynamic ? 0 : addend_stride(y),
        .bounds = to_y ? y->bounds : unbounded,
        .gelu = to_y && y->gelu,
        .scales = columns->scales,
        .zero_point = y->format.zero_point,
        .quantization =
            is_dynamic ? task->quantization + line.at.image + line.at.row * a->quantization_stride : NULL,
        .quantization_stride = a->quantization_stride,
        .column_sums = columns->sums,
    };
    strip.factors.a = block.a + (index_in(&a->layout, line.at) - first_cell) * a->cell_bytes;
    multiply_strip(product->operands, &strip);
  }
}

// Finishes fp32 results in the ways that a tile cannot.
INLINE void store_partials_as(const struct task* task, enum xc_datatype datatype, bool gelu) {
  const struct xc_result y = task->product->y;
  const size_t width = task->product->b.panel_columns, columns = task->columns;
  const struct codec codec = {.datatype = datatype};
  const float* const offsets = task->product->b.offsets;
  FOR_EACH_LINE(line, task) {
    const int32_t* partials = task->partials + line.row * width;
    const float* addend = addend_of(task, line);
    const size_t start = y_index(task, line);
    for (size_t r = 0; r < line.rows; r++) {
      FOR_EACH_VECTOR(i, n, columns, {
        vf32 x = vf32_load(partials + r * width + i, n);
        if (offsets) x += vf32_load(offsets + task->first_column + i, n) * task->row_sums[line.row + r];
        if (addend) x += vf32_load(addend + r * addend_stride(&y) + i, n);
        x = vf32_clamp(x, vf32_splat(y.bounds.low), vf32_splat(y.bounds.high));
        store_real(&codec, y.data, start + r * y.layout.row_stride + i, gelu ? vf32_gelu(x) : x, n);
      });
    }
  }
}

static void store_partials(const struct task* task) {
  const struct xc_result* y = &task->product->y;
  if (y->format.datatype == XC_FP32) store_partials_as(task, XC_FP32, y->gelu);
  if (y->format.datatype == XC_FP16) store_partials_as(task, XC_FP16, false);
  if (y->format.datatype == XC_BF16) store_partials_as(task, XC_BF16, false);
}

// Sums carry over unrounded from one block of the depth to the next, so the blocking changes no result. A
// qdint8 product is a single block.
static void multiply_panel(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_result* y = &product->y;
  const bool needs_pass =
      element_size(y->format.datatype) == 2 || (task->quantization && y->addend) || product->b.offsets;
  const size_t words = product->segments * product->segment_words;
  struct columns columns;
  load_bias(task, columns.bias);
  if (product->b.scales) load_scales(task, &columns);
  if (product->b.scales && !task->quantization) cancel_zero_point(task, &columns);
  size_t word = 0;
  do {
    const struct factors block = depth_block(task, word);
    const size_t end = word + block.segments * block.words;
    multiply_block(task, &columns, block, word == 0, end == words && !needs_pass);
    word = end;
  } while (word < words);
  if (needs_pass) store_partials(task);
}

// Such a product is always that of a plain matrix.
static void multiply_blockwise_panel(const struct task* task) {
  const struct factors factors = depth_block(task, 0);
  const struct blocks blocks = blocks_of(task);
  float bias[TILE_COLUMNS] = {0};
  load_bias(task, bias);
  multiply_blockwise(task->product->operands, &factors, &blocks, task->rows,
                     task->quantization + task->first.row, bias, (float*)task->partials);
  store_partials(task);
}

static void multiply_single_row(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  float* const y = (float*)task->partials;
  if (!is_packed(b)) {
    const bool is_depth_first = b->packing == XC_DEPTH_FIRST;
    struct plain_matrix matrix = {b->data, product->depth, task->columns,
                                  is_depth_first ? product->columns : 1, is_depth_first ? 1 : product->depth};
    matrix.data +=
        task->b_matrix * product->depth * product->columns + task->first_column * matrix.column_stride;
    load_bias(task, y);
    multiply_plain_row((const float*)task->cells, &matrix, y);
  } else {
    struct columns columns;
    if (task->columns < ROW_COLUMNS) {  // The spare lanes must hold nothing that is slow to compute with.
      columns = (struct columns){0};
      memset(y, 0, ROW_COLUMNS * sizeof(float));
    }
    load_bias(task, y);
    if (b->scales) load_scales(task, &columns);
    const struct row row = {
        .a = task->cells,
        .words = product->segment_words,
        .b = packed_panel(task),
        .panels = divide_up(task->columns, TILE_COLUMNS),
        .panel_bytes = b->panel_bytes,
        .quantization = task->quantization ? *task->quantization : (struct xc_row_quantization){0},
        .scales = columns.scales,
        .column_sums = columns.sums,
        .blocks = blocks_of(task),
    };
    multiply_row(product->operands, &row, y);
  }
  store_partials(task);
}

static const char* find_cells(const struct task* task, size_t first_row) {
  const struct xc_left* a = &task->product->a;
  const size_t first = index_in(&a->layout, task->first);
  if (a->in_place) return (const char*)((const int32_t*)a->data + task->a_offset) + first * a->cell_bytes;
  const size_t last = index_in(&a->layout, position_of(task->product, first_row + task->rows - 1));
  stage_cells(task->product->operands, a, task->a_offset, first, last - first + a->row_cells, task->scratch);
  return task->scratch;
}

// The sums of a qdint8 matrix's rows are exact until they are scaled.
static void sum_rows(const struct task* task, size_t first_row) {
  const size_t depth = task->product->depth;
  for (size_t r = 0; r < task->rows; r++) {
    const int8_t* codes = (const int8_t*)task->product->a.data + task->a_offset + (first_row + r) * depth;
    const struct xc_row_quantization quantization = task->quantization[first_row + r];
    vi32 sums = vi32_splat(0);
    size_t i = 0;
    for (; i + LANES <= depth; i += LANES)
      sums = vi32_add(sums, vi32_load_i8(codes + i, LANES));
    int64_t sum = vi32_reduce_sum(sums) - (int64_t)depth * quantization.zero_point;
    for (; i < depth; i++)
      sum += codes[i];
    task->row_sums[r] = (float)sum * quantization.scale;
  }
}

KERNEL(matmul, struct xc_matmul) {
  const size_t column_tasks = divide_up(args->columns, args->task_columns);
  const size_t row_tasks = divide_up(args->rows, args->task_rows);
  const size_t first_row = task / column_tasks % row_tasks * args->task_rows;
  const size_t first_column = task % column_tasks * args->task_columns;
  const size_t end_column = min_size(first_column + args->task_columns, args->columns);
  struct task own = {
      .product = args,
      .first = position_of(args, first_row),
      .rows = min_size(args->task_rows, args->rows - first_row),
      .scratch = scratch,
      .partials = (int32_t*)((char*)scratch + args->partials_offset),
      .row_sums = (float*)((char*)scratch + args->row_sums_offset),
  };
  for (size_t axis = 0, rest = task / column_tasks / row_tasks; rest; rest /= args->batch[axis++].size) {
    const struct xc_batch_axis* batch = &args->batch[axis];
    own.a_offset += rest % batch->size * batch->a_stride;
    own.b_matrix += rest % batch->size * batch->b_stride;
    own.y_offset += rest % batch->size * batch->y_stride;
    own.bias_offset += rest % batch->size * batch->bias_stride;
  }
  if (args->a.quantization)
    own.quantization = args->a.quantization + own.a_offset / args->a.quantization_span;
  own.cells = find_cells(&own, first_row);
  if (args->b.offsets) sum_rows(&own, first_row);

  for (own.first_column = first_column; own.first_column < end_column; own.first_column += own.columns) {
    own.columns = min_size(args->row_columns ? args->row_columns : args->b.panel_columns,
                           end_column - own.first_column);
    if (args->row_columns) {
      multiply_single_row(&own);
      continue;
    }
    own.panel = find_panel(&own);
    if (args->b.block_scales) {
      multiply_blockwise_panel(&own);
    } else {
      multiply_panel(&own);
    }
  }
}
