// One task of a matrix product: it stages its rows of A once, and passes each panel of B over them.
#include "ending_tiles.h"
#include "folding.h"
#include "packing.h"
#include "plain_row.h"
#include "row.h"
#include "strip.h"

CONSTANT(tile_rows, TILE_ROWS);
CONSTANT(tile_vectors, TILE_VECTORS);
CONSTANT(row_columns, ROW_COLUMNS);
CONSTANT(has_byte_dot, HAS_BYTE_DOT);

// The sums of this many rows become results together, while they are in the first-level cache.
enum { ENDING_ROWS = 512 / TILE_COLUMNS * TILE_ROWS };

// Up to this depth, that pass would take a noticeable share of the time.
enum { SHALLOW_WORDS = 128 };

struct position {
  size_t image, line, row;
};

INLINE struct position position_of(const struct xc_matmul* product, size_t row) {
  if (row < product->line_rows) return (struct position){0, 0, row};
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
  size_t first_row, rows;
  const char* cells;  // from the first row's on
  const struct xc_row_quantization* quantization;
  char* scratch;
  int32_t* row_sums;  // of A's distances from its zero point, if B has a zero point or offsets

  size_t first_column, columns;  // of the current panel
  enum xc_operands operands;     // as the tiles read it
  const char* panel;
  size_t panel_stride;
  const int32_t* column_sums;  // of its operands, if A's zero point is not subtracted
  int32_t* partials;           // its sums so far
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

// The place of the current panel's first column among those of all matrices.
INLINE size_t column_index(const struct task* task) {
  return task->b_matrix * task->product->columns + task->first_column;
}

// Copies a number for each of the current columns, or zeros, in whole vectors.
static void copy_columns(const struct task* task, void* to, const void* from, size_t first) {
  FOR_EACH_VECTOR(i, n, task->columns, {
    vi32_store((int32_t*)to + i, from ? vi32_load((const int32_t*)from + first + i, n) : vi32_splat(0),
               LANES);
  });
}

// The zero point of A's operands, for the row with this quantization if it is qdint8.
INLINE uint32_t left_zero_point(const struct xc_matmul* product, const struct xc_row_quantization* row) {
  const struct xc_format format = product->a.format;
  if (!has_byte_words(product->operands)) return 0;
  return (uint32_t)((row ? row->zero_point : format.zero_point) + byte_offset(format.datatype));
}

// Whether the sums are integers that each qdint8 row's own scale and zero point have yet to be applied to.
INLINE bool needs_dequantizing(const struct task* task) {
  return task->quantization && !task->product->b.block_scales;
}

// What the sums of the current columns start from: the bias, less what A's zero point will put into them.
static void load_start(const struct task* task, int32_t* start) {
  const struct xc_result* y = &task->product->y;
  const size_t first = task->bias_offset + task->first_column;
  const bool is_narrow = element_size(y->bias_format.datatype) < sizeof(int32_t);
  copy_columns(task, start, is_narrow || needs_dequantizing(task) ? NULL : y->bias, first);
  if (is_narrow) decode_row(&y->bias_format, y->bias, first, (float*)start, task->columns);
  if (!task->column_sums || task->quantization) return;
  const uint32_t zero = left_zero_point(task->product, NULL);
  FOR_EACH_VECTOR(i, n, task->columns, {
    const vu32 shares = zero * (vu32)vi32_load(task->column_sums + i, n);
    vi32_store(start + i, (vi32)((vu32)vi32_load(start + i, LANES) - shares), LANES);
  });
}

INLINE const struct xc_row_quantization* quantization_of(const struct task* task, struct line line) {
  return task->quantization + line.at.image + line.at.row * task->product->a.quantization_stride;
}

// How the sums of some rows of a line become results.
OUTLINED struct ending ending_of(const struct task* task, const struct line* line, int32_t* sums) {
  const struct xc_right* b = &task->product->b;
  const struct xc_result* y = &task->product->y;
  const bool dequantizes = needs_dequantizing(task);
  return (struct ending){
      .result = y,
      .sums = sums,
      .rows = line->rows,
      .columns = task->columns,
      .stride = b->panel_columns,
      .y_index = y_index(task, *line),
      .addend = addend_of(task, *line),
      .addend_stride = addend_stride(y),
      .scales = b->scales ? b->scales + column_index(task) : NULL,
      .b_zero_point = b->zero_point,
      .row_sums = task->row_sums + line->row,
      .quantization = dequantizes ? quantization_of(task, *line) : NULL,
      .quantization_stride = task->product->a.quantization_stride,
      .column_sums = task->column_sums,
      .bias = dequantizes && y->bias ? (const float*)y->bias + task->bias_offset + task->first_column : NULL,
      .offsets = b->offsets ? b->offsets + task->first_column : NULL,
  };
}

static void end_rows(const struct task* task, const struct line* line, int32_t* sums) {
  const struct ending ending = ending_of(task, line, sums);
  store_results(&ending);
}

INLINE struct blocks blocks_of(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  if (!b->block_scales) return (struct blocks){0};
  return (struct blocks){
      b->block_scales + task->first_column * (product->segment_words / product->block_words),
      b->block_scale_type, product->block_words, b->real_sums + task->first_column};
}

INLINE bool is_packed(const struct xc_right* b) {
  return b->packing == XC_PACKED || b->packing == XC_TO_WIDEN;
}

INLINE const char* packed_panel(const struct task* task) {
  const struct xc_right* b = &task->product->b;
  const size_t matrices =
      task->b_matrix ? task->b_matrix * divide_up(task->product->columns, b->panel_columns) : 0;
  return (const char*)b->data + (matrices + task->first_column / b->panel_columns) * b->panel_bytes;
}

// The current columns of a B that is not packed.
INLINE struct matrix plain_columns(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const bool is_depth_first = product->b.packing != XC_COLUMNS_FIRST;
  const size_t size = product->depth * product->columns, column_stride = is_depth_first ? 1 : product->depth;
  return (struct matrix){
      .data = product->b.data,
      .format = product->b.format,
      .size = product->b.size,
      .offset = task->b_matrix * size + task->first_column * column_stride,
      .rows = product->depth,
      .columns = task->columns,
      .row_stride = is_depth_first ? product->columns : 1,
      .column_stride = column_stride,
  };
}

// How many words of a plain matrix's row hold operands. Only a folded panel has more.
INLINE size_t filled_words(const struct xc_matmul* product) {
  if (product->operands <= XC_WORDS) return product->depth;
  return has_byte_words(product->operands) ? divide_up(product->depth, 4) : divide_up(product->depth, 2);
}

// Whether the tiles read a plain fp32 matrix where it lies. Packing is not worth while if they read it only
// twice, or if all of it fits in the first-level cache.
INLINE bool reads_in_place(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  return b->packing == XC_DEPTH_FIRST && b->format.datatype == XC_FP32 && b->fold == 1 &&
         task->columns % LANES == 0 &&
         (task->rows <= 2 * TILE_ROWS || product->depth * product->columns * sizeof(float) <= 32 * 1024);
}

// Sets the task's panel, and makes it in scratch if it must. `column_sums` is room for those of such a one.
static void find_panel(struct task* task, int32_t* column_sums) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  char* const scratch = task->scratch + product->panel_offset;
  task->panel = scratch;
  task->panel_stride = b->panel_columns * right_word_size(task->operands);
  if (b->packing == XC_PACKED) {
    task->panel = packed_panel(task);
  } else if (b->packing == XC_TO_WIDEN) {
    widen_panel(product->operands, packed_panel(task), product->segment_words, scratch, b->panel_columns);
  } else if (reads_in_place(task)) {
    task->panel = (const char*)((const float*)b->data + plain_columns(task).offset);
    task->panel_stride = product->columns * sizeof(float);
  } else {
    const struct matrix matrix = plain_columns(task);
    pack_panel(product->operands, &matrix, scratch, b->panel_columns);
    int32_t* const panel = (int32_t*)scratch;
    for (size_t word = filled_words(product); word < product->segment_words; word++) {
      vi32_store(panel + word * LANES, vi32_splat(0), LANES);
    }
    if (HAS_BYTE_DOT && product->operands == XC_BYTES) {
      sum_columns(panel, product->segment_words, task->columns, b->panel_columns, column_sums);
      task->column_sums = column_sums;
    }
    if (b->fold > 1) fold_panel(panel, product->segment_words, b->fold);
  }
}

// The block of the depth that starts at `word`: the whole of it, or a part of one segment.
INLINE struct factors depth_block(const struct task* task, size_t word) {
  const struct xc_matmul* product = task->product;
  const size_t length = product->segment_words, step = words_per_step(task->operands);
  struct factors block = {
      .a = task->cells,
      .a_row_stride = product->a.layout.row_stride * product->a.cell_bytes,
      .a_segment_stride = product->a.segment_stride,
      .a_word_stride = sizeof(int32_t),
      .b = task->panel,
      .b_stride = task->panel_stride,
      .segments = product->segments,
      .words = length,
  };
  if (!product->b.block_scales && product->block_words < product->segments * length) {
    block.a += word / length * block.a_segment_stride + word % length * sizeof(int32_t);
    block.b += word / step * block.b_stride;
    block.segments = 1;
    block.words = min_size(product->block_words, length - word % length);
  }

  if (product->b.packing == XC_PACKED) {  // Packed weights are read in the order in which they lie.
    const size_t bytes = block.segments * block.words / step * block.b_stride;
    prefetch_meanwhile(&block, block.b + bytes, bytes, task->rows);
  } else if (is_packed(&product->b)) {
    prefetch_meanwhile(&block, packed_panel(task) + product->b.panel_bytes, product->b.panel_bytes,
                       task->rows);
  } else {
    block.ahead = block.b;
  }
  return block;
}

// Whether the lines of a window that lie in the padding are left out. That takes operands whose padding is 0,
// and it pays where many windows have such lines, and a line of the output still fills a tile.
INLINE bool skips_padding(const struct xc_matmul* product) {
  const struct xc_taps* down = &product->vertical;
  return !has_byte_words(product->operands) && product->width >= TILE_ROWS &&
         down->outputs <= 32 * (down->taps - 1) * down->dilation;
}

// Shortens `part` to rows whose windows have the same lines inside the image, and narrows their factors to
// those lines. The factors start at segment `segment`.
INLINE void clip_to_image(const struct task* task, struct line* part, size_t segment,
                          struct factors* factors) {
  const struct xc_taps down = task->product->vertical;
  const size_t width = task->product->width, row = task->first_row + part->row;
  const ptrdiff_t top = down.origin + (ptrdiff_t)(row / width % (size_t)down.outputs) * down.stride;
  const ptrdiff_t room = down.inputs - 1 - (top + (down.taps - 1) * down.dilation);  // below the window
  if (top >= 0 && room >= 0) {
    const ptrdiff_t last_top = down.origin + (down.outputs - 1) * down.stride;
    const size_t more_lines = min_size((size_t)room, (size_t)(last_top - top)) / (size_t)down.stride;
    part->rows = min_size(part->rows, (more_lines + 1) * width - row % width);
    return;
  }
  part->rows = min_size(part->rows, width - row % width);
  const size_t above = top < 0 ? divide_up((size_t)-top, (size_t)down.dilation) : 0;
  const size_t below = room < 0 ? divide_up((size_t)-room, (size_t)down.dilation) : 0;
  const size_t first = max_size(above, segment);
  const size_t end =
      min_size((size_t)down.taps - min_size(below, (size_t)down.taps), segment + factors->segments);
  factors->segments = end - min_size(first, end);
  if (!factors->segments) return;
  factors->a += (first - segment) * factors->a_segment_stride;
  factors->b += (first - segment) * factors->words / task->product->b.fold * factors->b_stride;
}

// Runs the block that starts at `word` over each line. It goes on from the partials, unless it has a `start`,
// and ends in them or, if it is the last, in Y.
INLINE void multiply_block(const struct task* task, const int32_t* start, struct factors block, size_t word,
                           bool is_last) {
  const struct xc_matmul* product = task->product;
  const struct xc_left* a = &product->a;
  const struct xc_result* y = &product->y;
  const size_t width = product->b.panel_columns, first_cell = index_in(&a->layout, task->first);
  const bool finishes =
      is_last && task->operands == XC_FLOATS && y->format.datatype == XC_FP32 && product->b.fold == 1;
  const bool has_ending = is_last && !finishes, clips = skips_padding(product);
  const bool is_shallow = has_ending && product->b.fold == 1 && block.segments * block.words <= SHALLOW_WORDS;
  FOR_EACH_LINE(line, task) {
    for (struct line part = line; part.row < line.row + line.rows;
         part.row += part.rows, part.at.row += part.rows) {
      part.rows = line.row + line.rows - part.row;
      int32_t* const partials = task->partials + (start && is_last ? 0 : part.row * width);
      struct factors factors = from_row(block, part.row);
      factors.a = block.a + (index_in(&a->layout, part.at) - first_cell) * a->cell_bytes;
      if (clips) clip_to_image(task, &part, word / product->segment_words, &factors);
      struct strip strip = {
          .factors = factors,
          .rows = part.rows,
          .columns = task->columns,
          .start = start ? start : partials,
          .start_stride = start ? 0 : width,
          .y = finishes ? (int32_t*)y->data + y_index(task, part) : partials,
          .y_stride = finishes ? y->layout.row_stride : width,
          .finishes = finishes,
          .addend = addend_of(task, part),
          .addend_stride = addend_stride(y),
          .bounds = y->bounds,
          .gelu = finishes && y->gelu,
      };
      if (is_shallow && part.rows >= 4 * TILE_ROWS) {
        const struct ending ending = ending_of(task, &part, NULL);
        const size_t done = multiply_and_end(task->operands, &strip, &ending);
        if (done) {
          part.rows = done;
          continue;
        }
      }
      if (has_ending && part.rows >= ENDING_ROWS + 2 * TILE_ROWS) strip.rows = part.rows = ENDING_ROWS;
      if (product->b.fold > 1) {
        multiply_folded(task->operands, product->b.fold, &strip);
      } else {
        (task->operands <= XC_WORDS ? multiply_numbers : multiply_codes)(task->operands, &strip);
      }
      if (has_ending) end_rows(task, &part, partials);
    }
  }
}

// Sums carry over unrounded from one block of the depth to the next, so the blocking changes no result.
static void multiply_panel(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const size_t words = product->segments * product->segment_words;
  int32_t start[TILE_COLUMNS];
  float scales[TILE_COLUMNS];
  UNROLL for (size_t i = 0; i < TILE_COLUMNS; i += LANES) {  // Some tiles are always of full width.
    vi32_store(start + i, vi32_splat(0), LANES);
    vi32_store(scales + i, vi32_splat(0), LANES);
  }
  load_start(task, start);
  if (task->operands == XC_SCALED_BYTES) copy_columns(task, scales, product->b.scales, column_index(task));
  size_t word = 0;
  do {
    struct factors block = depth_block(task, word);
    block.scales = scales;
    const size_t end = word + block.segments * block.words;
    multiply_block(task, word == 0 ? start : NULL, block, word, end == words);
    word = end;
  } while (word < words);
}

// Such a product is always that of a plain matrix, whose rows are one line.
static void multiply_blockwise_panel(const struct task* task) {
  const struct factors factors = depth_block(task, 0);
  const struct blocks blocks = blocks_of(task);
  const struct line line = first_line(task);
  int32_t bias[TILE_COLUMNS] = {0};
  load_start(task, bias);
  multiply_blockwise(task->operands, &factors, &blocks, task->rows, task->quantization + task->first.row,
                     (const float*)bias, (float*)task->partials);
  end_rows(task, &line, task->partials);
}

static void multiply_single_row(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_right* b = &product->b;
  const struct line line = {.rows = 1};
  int32_t* const sums = task->partials;
  if (!is_packed(b)) {
    const struct matrix matrix = plain_columns(task);
    load_start(task, sums);
    multiply_plain_row(task->cells, &matrix, sums);
  } else {
    float scales[ROW_COLUMNS];
    UNROLL for (size_t i = 0; i < ROW_COLUMNS; i += LANES) {  // Spare lanes must hold nothing that is slow.
      vi32_store(sums + i, vi32_splat(0), LANES);
      vi32_store(scales + i, vi32_splat(0), LANES);
    }
    load_start(task, sums);
    if (product->operands == XC_SCALED_BYTES) copy_columns(task, scales, b->scales, column_index(task));
    const struct row row = {
        .a = task->cells,
        .words = product->segment_words,
        .b = packed_panel(task),
        .panels = divide_up(task->columns, TILE_COLUMNS),
        .panel_bytes = b->panel_bytes,
        .scales = scales,
        .blocks = blocks_of(task),
        .quantization = task->quantization ? *task->quantization : (struct xc_row_quantization){0},
    };
    multiply_row(product->operands, &row, sums);
  }
  end_rows(task, &line, sums);
}

static const char* find_cells(const struct task* task) {
  const struct xc_left* a = &task->product->a;
  const size_t first = index_in(&a->layout, task->first);
  if (a->in_place) return (const char*)((const int32_t*)a->data + task->a_offset) + first * a->cell_bytes;
  const size_t last = index_in(&a->layout, position_of(task->product, task->first_row + task->rows - 1));
  stage_cells(task->product->operands, a, task->a_offset, first, last - first + a->row_cells, task->scratch);
  return task->scratch;
}

INLINE vi32 add_operands(bool as_bytes, vi32 sum, vi32 x, vi32 ones) {
  return vi32_add(sum, as_bytes ? vi32_dot4(vi32_splat(0), x, ones) : vi32_dot2(vi32_splat(0), x, ones));
}

// Sums each row's distances from its zero point. Staged cells can be read a vector too far.
static void sum_rows(const struct task* task) {
  const struct xc_matmul* product = task->product;
  const struct xc_left* a = &product->a;
  const bool as_bytes = has_byte_words(product->operands);
  const size_t bytes = product->depth / max_size(product->segments, 1) * (as_bytes ? 1 : 2);
  const size_t whole = bytes - bytes % VECTOR_BYTES, first_cell = index_in(&a->layout, task->first);
  const vi32 ones = vi32_splat(as_bytes ? 0x01010101 : 0x00010001),
             last_ones = bytes_load(&ones, bytes - whole);
  FOR_EACH_LINE(line, task) {
    const char* row = task->cells + (index_in(&a->layout, line.at) - first_cell) * a->cell_bytes;
    for (size_t r = 0; r < line.rows; r++, row += a->layout.row_stride * a->cell_bytes) {
      vi32 sum = vi32_splat(0);
      for (size_t segment = 0; segment < product->segments; segment++) {
        const char* const from = row + segment * a->segment_stride;
        for (size_t i = 0; i < whole; i += VECTOR_BYTES) {
          sum = add_operands(as_bytes, sum, vi32_load(from + i, LANES), ones);
        }
        sum = add_operands(as_bytes, sum, vi32_load(from + whole, LANES), last_ones);
      }
      const uint32_t zero = left_zero_point(
          product, task->quantization ? quantization_of(task, line) + r * a->quantization_stride : NULL);
      task->row_sums[line.row + r] =
          (int32_t)((uint32_t)vi32_reduce_sum(sum) - (uint32_t)product->depth * zero);
    }
  }
}

KERNEL(matmul, struct xc_matmul) {
  const size_t first_column = take_digit(&task, args->column_tasks) * args->task_columns;
  const size_t first_row = take_digit(&task, args->row_tasks) * args->task_rows;
  const size_t end_column = min_size(first_column + args->task_columns, args->columns);
  struct task own;  // An initializer would clear all of it first, which a tiny product would notice.
  own.product = args;
  own.a_offset = own.b_matrix = own.y_offset = own.bias_offset = 0;
  own.first = position_of(args, first_row);
  own.first_row = first_row;
  own.rows = min_size(args->task_rows, args->rows - first_row);
  own.scratch = scratch;
  own.operands = args->b.packing == XC_TO_WIDEN ? XC_BYTES : args->operands;
  own.partials = (int32_t*)((char*)scratch + args->partials_offset);
  own.row_sums = (int32_t*)((char*)scratch + args->row_sums_offset);
  for (const struct xc_batch_axis* batch = args->batch; task; batch++) {
    const size_t index = take_digit(&task, batch->size);
    own.a_offset += index * batch->a_stride;
    own.b_matrix += index * batch->b_stride;
    own.y_offset += index * batch->y_stride;
    own.bias_offset += index * batch->bias_stride;
  }
  own.quantization = args->a.quantization;
  if (own.quantization) own.quantization += own.a_offset / args->a.quantization_span;
  own.cells = find_cells(&own);
  if (args->b.zero_point || args->b.offsets) sum_rows(&own);

  for (own.first_column = first_column; own.first_column < end_column; own.first_column += own.columns) {
    own.columns = min_size(args->row_columns ? args->row_columns : args->b.panel_columns,
                           end_column - own.first_column);
    own.column_sums = args->b.sums ? args->b.sums + column_index(&own) : NULL;
    if (args->row_columns && (own.columns > TILE_COLUMNS || !is_packed(&args->b))) {
      multiply_single_row(&own);
      continue;
    }
    int32_t column_sums[TILE_COLUMNS];
    find_panel(&own, column_sums);
    if (args->b.block_scales) {
      multiply_blockwise_panel(&own);
    } else {
      multiply_panel(&own);
    }
  }
}
