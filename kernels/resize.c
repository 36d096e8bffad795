#include "resize.h"

#include "image_rows.h"
#include "unscaled.h"

KERNEL(resize_samples, struct xc_sampling) {
  const int64_t last = args->inputs - 1, denominator = args->denominator;
  for (int64_t i = 0; i < args->outputs; i++) {
    int64_t numerator = args->start + i * args->step;
    if (numerator < 0) numerator = 0;
    if (numerator > last * denominator) numerator = last * denominator;
    const int64_t first = numerator / denominator;
    const double fraction = (double)(numerator % denominator) / (double)denominator;
    args->samples[i] = (struct xc_sample){
        .inputs = {(uint32_t)first, (uint32_t)(first < last ? first + 1 : last)},
        .weights = {(float)(1 - fraction), (float)fraction},
    };
  }
}

// The input and the output have one quantization, and the weights add up to 1, so no scale is needed.
INLINE void resize(const struct xc_resize* args, size_t task, enum xc_datatype datatype) {
  const struct xc_images images = args->images;
  const size_t size = element_size(datatype), pixel = images.channels * size;
  const int32_t zero_point = images.format.zero_point;
  FOR_EACH_IMAGE_ROW(row, &images, task) {
    const struct xc_sample down = args->row_samples[row.index];
    const char* top = images.x + row.x * size + down.inputs[0] * images.across.inputs * pixel;
    const char* bottom = images.x + row.x * size + down.inputs[1] * images.across.inputs * pixel;
    char* y = images.y + row.y * size;
    for (size_t column = 0; column < images.across.outputs; column++, y += pixel) {
      const struct xc_sample across = args->column_samples[column];
      FOR_EACH_VECTOR(i, count, images.channels, {
        vf32 sides[2];
        UNROLL for (size_t k = 0; k < 2; k++) {
          const vf32 upper =
              (vf32)load_unscaled(datatype, zero_point, top + across.inputs[k] * pixel, i, count);
          const vf32 lower =
              (vf32)load_unscaled(datatype, zero_point, bottom + across.inputs[k] * pixel, i, count);
          sides[k] = vf32_fma(lower, vf32_splat(down.weights[1]), upper * down.weights[0]);
        }
        const vf32 sample = vf32_fma(sides[1], vf32_splat(across.weights[1]), sides[0] * across.weights[0]);
        store_unscaled(datatype, zero_point, y, i, (vi32)sample, count);
      });
    }
  }
}

KERNEL(resize_bilinear, struct xc_resize) {
  FOR_DATATYPE(args->images.format.datatype, if (datatype != XC_INT32) resize(args, task, datatype));
}
