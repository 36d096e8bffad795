// Depthwise convolution of the quantized types, which gains from dot product instructions.
#include "depthwise_rows.h"

COMMON_DEPTHWISE(qint8, XC_QINT8)
DEPTHWISE(quint8, XC_QUINT8)
CONSTANT_DEPTHWISE(quint8, XC_QUINT8, 3, 1)
