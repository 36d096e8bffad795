// One task of a matrix product: it stages its rows of A once, and passes each panel of B over them.
#include "packing.h"
#include "strip.h"
#include "vector/exponential.h"

CONSTANT(tile_rows, TILE_ROWS);
CONSTANT(tile_vectors, TILE_VECTORS);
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

// What the panel's columns have, in whole vectors.
struct columns {
  int32_t bias[TILE_COLUMNS];  // fp32 or int32
  int32_t sums[TILE_COLUMNS];
  float scales[TILE_COLUMNS];
};

INLINE void copy_columns(const struct task* task, void* to, const void* from, size_t first) {
  FOR_EACH_VECTOR(i, n, task->columns, {
    vi32_store((int32_t*)to + i, from ? vi32_load((const int32_t*)from + first + i, n) : vi32_splat(0),
               LANES);
  });
}

static void load_bias(const struct task* task, struct columns* columns) {
  const struct xc_result* y = &task->product->y;
  const size_t first = task->bias_offset + task->first_column;
  const bool is_narrow = element_size(y->bias_format.datatype) < sizeof(int32_t);
  copy_columns(task, columns->bias, is_narrow ? NULL : y->bias, first);
  if (is_narrow) decode_row(&y->bias_format, y->bias, first, (float*)columns->bias, task->columns);
}

INLINE void load_scales(const struct task* task, size_t block, struct columns* columns) {
  const struct xc_right* b = &task->product->b;
  const size_t first =
      (task->b_matrix * b->scale_blocks + block) * task->product->columns + task->first_column;
  copy_columns(task, columns->scales, b->scales, first);
  copy_columns(task, columns->sums, b->sums, first);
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

static const char* find_panel(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  char* const scratch = task->scratch + product->panel_offset;
  if (b->packing != XC_DEPTH_FIRST && b->packing != XC_COLUMNS_FIRST) {
    const size_t index = task->b_matrix * divide_up(product->columns, b->panel_columns) +
                         task->first_column / b->panel_columns;
    const char* panel = (const char*)b->data + index * b->panel_bytes;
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
      .b_stride = product->b.panel_columns * (product->operands == XC_HALVES ? 2 : 4),
      .b_ahead = product->b.packing == XC_PACKED ? product->b.panel_bytes : 0,
      .segments = product->segments,
      .words = length,
  };
  if (product->block_words >= product->segments * length) return block;
  block.a += word / length * block.a_segment_stride + word % length * sizeof(int32_t);
  block.b += (product->operands == XC_NIBBLES ? word / 2 : word) * block.b_stride;
  block.segments = 1;
  block.words = min_size(product->block_words, length - word % length);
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
        .factors = block,
        .rows = line.rows,
        .columns = task->columns,
        .start = is_dynamic ? zeros : before,
        .start_stride = is_dynamic ? 0 : before_stride,
        .ending = is_dynamic ? DEQUANTIZE
                  : to_y     ? FINISH
                             : KEEP_SUMS,
        .y = to_y ? (void*)((char*)y->data + y_index(task, line) * element_size(y->format.datatype))
                  : partials,
        .y_stride = to_y ? y->layout.row_stride : width,
        .addend = is_dynamic ? (const float*)before : addend_of(task, line),
        .addend_stride = is_dynamic ? before_stride : addend_stride(y),
        .bounds = to_y ? y->bounds : unbounded,
        .scales = columns->scales,
        .zero_point = y->format.zero_point,
        .quantization =
            is_dynamic ? task->quantization + line.at.image + line.at.row * a->quantization_stride : NULL,
        .quantization_stride = a->quantization_stride,
        .column_sums = columns->sums,
    };
    strip.factors.a += (index_in(&a->layout, line.at) - first_cell) * a->cell_bytes;
    multiply_strip(product->operands, &strip);
  }
}

// Finishes fp32 results in the ways that a tile cannot.
static void store_partials(const struct task* task) {
  const struct xc_result y = task->product->y;
  const size_t width = task->product->b.panel_columns, columns = task->columns;
  const struct codec codec = {.datatype = y.format.datatype};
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
        store_real(&codec, y.data, start + r * y.layout.row_stride + i, y.gelu ? vf32_gelu(x) : x, n);
      });
    }
  }
}

// Sums carry over unrounded from one block of the depth to the next, so the blocking changes no result. With
// qdint8 the blocks are those of B's scales, and what carries over is real.
static void multiply_panel(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_result* y = &product->y;
  const bool needs_pass = y->gelu || element_size(y->format.datatype) == 2 ||
                          (task->quantization && y->addend) || product->b.offsets;
  const size_t words = product->segments * product->segment_words;
  struct columns columns;
  load_bias(task, &columns);
  if (product->b.scales && !task->quantization) {
    load_scales(task, 0, &columns);
    cancel_zero_point(task, &columns);
  }
  size_t word = 0, index = 0;
  do {
    const struct factors block = depth_block(task, word);
    if (task->quantization) load_scales(task, index, &columns);
    word += block.segments * block.words;
    multiply_block(task, &columns, block, index++ == 0, word == words && !needs_pass);
  } while (word < words);
  if (needs_pass) store_partials(task);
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
    own.columns = min_size(args->b.panel_columns, end_column - own.first_column);
    own.panel = find_panel(&own);
    multiply_panel(&own);
  }
}
