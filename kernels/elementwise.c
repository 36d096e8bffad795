// The interpreter of elementwise programs, and the steps that only bring values in and out.
#include "step.h"

enum { MANY_ROWS = 32, SHORT_ROW = 128 };

// Where a tile starts, and its extent.
struct position {
  size_t outer[XC_OUTER_RANK];
  size_t row, column;
  size_t rows, columns;
};

static struct position locate(const struct xc_elementwise* args, size_t tile) {
  struct position at = {0};
  if (tile == 0) return at;
  const size_t across = divide_up(args->columns, args->tile_columns);
  const size_t down = divide_up(args->rows, args->tile_rows);
  at.column = tile % across * args->tile_columns;
  at.row = tile / across % down * args->tile_rows;
  size_t matrix = tile / across / down;
  for (size_t axis = 0; axis < args->outer_rank; axis++) {
    at.outer[axis] = matrix % args->outer_shape[axis];
    matrix /= args->outer_shape[axis];
  }
  return at;
}

static void advance(const struct xc_elementwise* args, struct position* at) {
  if ((at->column += args->tile_columns) < args->columns) return;
  at->column = 0;
  if ((at->row += args->tile_rows) < args->rows) return;
  at->row = 0;
  for (size_t axis = 0; axis < args->outer_rank && ++at->outer[axis] == args->outer_shape[axis]; axis++) {
    at->outer[axis] = 0;
  }
}

INLINE char* tile_start(const struct xc_operand* operand, const struct position* at, size_t outer_rank,
                        char* scratch) {
  if (!operand->data) return scratch + operand->scratch_offset;
  size_t offset = at->row * operand->row_stride + at->column * operand->column_stride;
  for (size_t axis = 0; axis < outer_rank; axis++) {
    offset += at->outer[axis] * operand->outer_strides[axis];
  }
  return (char*)operand->data + offset;
}

// Short rows spend their time on their starts and ends. If the only operands that keep them apart are rows
// that all share, copies of those let several rows run as one. Returns how many rows it did.
static size_t run_rows_together(const struct xc_step* step, const struct xc_tile* tile) {
  enum { TOGETHER = 512 };  // the most elements in those rows
  _Alignas(LINE) char copies[XC_STEP_OPERANDS][TOGETHER * sizeof(float)];
  size_t rows = min_size(tile->rows / 4, TOGETHER / tile->columns);
  if (rows > LANES) rows -= rows % LANES;
  struct xc_tile wide = *tile;
  wide.rows /= rows, wide.columns *= rows;
  for (size_t i = 0; i < step->operand_count; i++) {
    struct window* window = &wide.operands[i];
    const size_t bytes = tile->columns * step->operands[i].column_stride;
    if (window->row_stride == bytes) {
      window->row_stride *= rows;
      continue;
    }
    memcpy(copies[i], window->data, bytes);
    for (size_t done = 1; done < rows; done *= 2) {
      memcpy(copies[i] + done * bytes, copies[i], min_size(done, rows - done) * bytes);
    }
    window->data = copies[i];
  }
  ((step_function)step->function)(step, &wide);
  return wide.rows * rows;
}

INLINE void run_step(const struct xc_step* step, const struct position* at, size_t outer_rank,
                     char* scratch) {
  const struct xc_operand* output = &step->operands[0];
  struct xc_tile tile;
  tile.rows = output->row_stride ? at->rows : 1;
  tile.columns = output->column_stride || step->reduces ? at->columns : 1;

  // Rows that follow each other without a gap, such as those of a single column, are run as one long row.
  const bool is_column = tile.columns == 1;
  bool is_one_row = !step->reduces;
  bool may_join_rows =
      is_one_row && tile.rows >= MANY_ROWS && tile.columns < SHORT_ROW && tile.columns % VECTOR_BYTES;
  for (size_t i = 0; i < step->operand_count; i++) {
    const struct xc_operand* operand = &step->operands[i];
    tile.operands[i] = (struct window){
        .data = tile_start(operand, at, outer_rank, scratch),
        .row_stride = operand->row_stride,
        .is_scalar = (is_column ? operand->row_stride : operand->column_stride) == 0,
    };
    const bool is_dense = is_column || operand->row_stride == tile.columns * operand->column_stride;
    is_one_row &= is_dense;
    may_join_rows &= is_dense || operand->row_stride == 0;
  }
  if (is_one_row) {
    tile.columns *= tile.rows;
    tile.rows = 1;
  } else if (may_join_rows) {
    const size_t done = run_rows_together(step, &tile);
    tile.rows -= done;
    for (size_t i = 0; i < step->operand_count; i++)
      tile.operands[i].data = row_of(tile.operands[i], done);
  }
  ((step_function)step->function)(step, &tile);
}

KERNEL(elementwise, struct xc_elementwise) {
  if (args->has_run && *args->has_run) return;
  const size_t first = task * args->tiles_per_task, end = min_size(first + args->tiles_per_task, args->tiles);
  const struct position whole_tile = {.rows = args->tile_rows, .columns = args->tile_columns};
  struct position at = locate(args, first);
  for (size_t tile = first; tile < end; tile++, advance(args, &at)) {
    at.rows = min_size(args->tile_rows, args->rows - at.row);
    at.columns = min_size(args->tile_columns, args->columns - at.column);
    for (const struct xc_step* step = args->steps; step < args->steps + args->step_count; step++) {
      if (step->invariant && tile != first) continue;
      run_step(step, step->invariant ? &whole_tile : &at, args->outer_rank, scratch);
    }
  }
  if (args->has_run) *args->has_run = true;
}

STEP(decode){FOR_EACH_ROW(decode_row(&step->operands[1].format, input, 0, output, columns))} STEP(encode){
    FOR_EACH_ROW(encode_row(&step->operands[0].format, output, 0, input, columns))}

// Spells a broadcast out into a dense tile, as fp32, so that later steps see one long row instead of many
// short ones. It stores whole vectors: each run overwrites the excess of the last, and scratch has room.
INLINE void gather_runs(const struct xc_step* step, const struct xc_tile* tile, const struct codec* codec,
                        bool repeats) {
  const void* x = tile->operands[1].data;
  float* y = (float*)tile->operands[0].data;
  const float* const end = y + tile->rows * tile->columns;
  const size_t length = step->run_length, head = min_size(length, LANES);
  for (const int32_t* offset = step->run_offsets; y < end; y += length, offset++) {
    vf32 values = load_real(codec, x, (size_t)*offset, repeats ? 1 : head);
    if (repeats) values = (vf32)vi32_splat(((vi32)values)[0]);
    vf32_store(y, values, LANES);
    for (size_t i = LANES; i < length; i += LANES) {
      if (!repeats) values = load_real(codec, x, (size_t)*offset + i, min_size(length - i, LANES));
      vf32_store(y + i, values, LANES);
    }
  }
}

// A run is consecutive elements for `gather`, and one element repeated for `gather_repeating`.
STEP(gather) {
  struct codec codec = codec_of(step->operands[1].format);
  FOR_DATATYPE_OF(codec, gather_runs(step, tile, &codec, false))
}

STEP(gather_repeating) {
  struct codec codec = codec_of(step->operands[1].format);
  FOR_DATATYPE_OF(codec, gather_runs(step, tile, &codec, true))
}
