// The output 'y0' has -4724 at [0, 0, 0, 0, 0, 0] where 2.390625 is right; 430 of 432 elements are out of
// bounds.
//
// Seen with libexecutorch_backend_xnnpack.so (SHA-256 0e41e64dfef97fda), on Intel(R) Xeon(R) Processor @
// 2.00GHz (x86_64, avx2, avx512f).
// Exits with 0 if the library is right:
//   cc this.c -lXNNPACK -lm && ./a.out
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xnnpack.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define FAULT(...) (fprintf(stderr, "FAULT: " __VA_ARGS__), fputs("\n", stderr), exit(1))
#define TRY(call)                                                               \
  do {                                                                          \
    const enum xnn_status status = (call);                                      \
    if (status != xnn_status_success) {                                         \
      fprintf(stderr, "line %d is refused with status %d\n", __LINE__, status); \
      return status;                                                            \
    }                                                                           \
  } while (0)

struct tensor {
  size_t rank, dims[64], bytes;
  void* data;
};

// The extra bytes may be read, but must not change a result.
static void* new_buffer(size_t bytes) {
  return memset(malloc(bytes + XNN_EXTRA_BYTES), 0x4f, bytes + XNN_EXTRA_BYTES);
}

static struct tensor new_input(const void* elements, size_t bytes) {
  return (struct tensor){.bytes = bytes, .data = memcpy(new_buffer(bytes), elements, bytes)};
}

// Of the shape that the runtime reports, and filled with a byte that shows what is left unwritten.
static struct tensor new_output(xnn_runtime_t runtime, uint32_t id, size_t element_size, int filler) {
  struct tensor tensor = {.bytes = element_size};
  if (xnn_get_external_value_shape(runtime, id, &tensor.rank, tensor.dims)) FAULT("value %u has no shape", id);
  double extent = element_size;
  for (size_t i = 0; i < tensor.rank; i++) {
    tensor.bytes *= tensor.dims[i];
    extent *= tensor.dims[i] ? tensor.dims[i] : 1;
    if (extent > 0x1p31) FAULT("dimension %zu of value %u is %zu", i, id, tensor.dims[i]);
  }
  tensor.data = memset(new_buffer(tensor.bytes), filler, tensor.bytes);
  return tensor;
}

static void check_shape(const struct tensor* tensor, const char* name, size_t rank, const size_t* dims) {
  if (tensor->rank != rank) FAULT("%s has rank %zu, not %zu", name, tensor->rank, rank);
  for (size_t i = 0; i < rank; i++) {
    if (tensor->dims[i] != dims[i]) FAULT("dimension %zu of %s is %zu, not %zu", i, name, tensor->dims[i], dims[i]);
  }
}

static uint32_t x0_id;
static uint32_t t0_id;
static uint32_t c0_id;
static uint32_t y0_id;
static uint32_t c1_id;
static uint32_t y1_id;
static uint32_t x1_id;
static uint32_t y2_id;
static uint32_t y3_id;
static uint32_t y4_id;
static uint32_t y5_id;
static uint32_t y6_id;
static const float c0_scales[12 + XNN_EXTRA_BYTES] = {0.005508142f, 0.0057755345f, 0.005302656f,
    0.0060697864f, 0.008211404f, 0.0038713568f, 0.0030219583f, 0.011327767f, 0.0055029937f, 0.012058322f,
    0.008306927f, 0.005019977f};
static const int8_t c0_data[48 + XNN_EXTRA_BYTES] = {-94, -55, 95, -115, -32, 35, 16, -50, 93, -63, -108, -90,
    97, -6, 66, -115, 78, 37, -102, 21, 125, -82, 27, -54, 110, 26, 103, -78, -63, 26, -48, 73, -114, -98,
    -65, -99, 29, 25, 110, 76, 37, 12, -117, 10, 48, 78, 61, 123};
static const float c1_scales[2 + XNN_EXTRA_BYTES] = {0.004191139f, 0.004177932f};
static const int8_t c1_data[8 + XNN_EXTRA_BYTES] = {32, 120, 101, -74, -86, -30, 29, -91};

static enum xnn_status build(xnn_subgraph_t subgraph, xnn_runtime_t* runtime) {
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 4}, /*data=*/NULL,
      /*external_id=*/0, XNN_VALUE_FLAG_EXTERNAL_INPUT, &x0_id));
  TRY(xnn_define_dynamically_quantized_tensor_value(subgraph, xnn_datatype_qdint8, 6, /*num_nonbatch_dims=*/1,
      (size_t[]){2, 2, 3, 3, 3, 4}, XNN_INVALID_VALUE_ID, /*flags=*/0, &t0_id));
  TRY(xnn_define_channelwise_quantized_tensor_value_v2(subgraph, xnn_datatype_qcint8, /*zero_point=*/0,
      c0_scales, 6, /*channel_dim=*/4, (size_t[]){1, 1, 3, 1, 4, 4}, c0_data, XNN_INVALID_VALUE_ID,
      /*flags=*/0, &c0_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 4}, /*data=*/NULL,
      /*external_id=*/1, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y0_id));
  TRY(xnn_define_channelwise_quantized_tensor_value_v2(subgraph, xnn_datatype_qcint8, /*zero_point=*/0,
      c1_scales, 2, /*channel_dim=*/0, (size_t[]){2, 4}, c1_data, XNN_INVALID_VALUE_ID, /*flags=*/0, &c1_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 2}, /*data=*/NULL,
      /*external_id=*/2, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y1_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 2}, /*data=*/NULL,
      /*external_id=*/3, XNN_VALUE_FLAG_EXTERNAL_INPUT, &x1_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 2}, /*data=*/NULL,
      /*external_id=*/4, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y2_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 2}, /*data=*/NULL,
      /*external_id=*/5, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y3_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 3, 3, 3, 2}, /*data=*/NULL,
      /*external_id=*/6, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y4_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 2, 3, 3, 3}, /*data=*/NULL,
      /*external_id=*/7, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y5_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 6, (size_t[]){2, 2, 2, 3, 3, 3}, /*data=*/NULL,
      /*external_id=*/8, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y6_id));
  TRY(xnn_define_unary(subgraph, xnn_unary_abs, /*params=*/NULL, x1_id, y2_id, /*flags=*/0));
  TRY(xnn_define_unary(subgraph, xnn_unary_convert, /*params=*/NULL, x0_id, t0_id, /*flags=*/0));
  TRY(xnn_define_batch_matrix_multiply(subgraph, t0_id, c0_id, y0_id, XNN_FLAG_TRANSPOSE_B));
  TRY(xnn_define_fully_connected(subgraph, /*output_min=*/-INFINITY, /*output_max=*/INFINITY, t0_id, c1_id,
      XNN_INVALID_VALUE_ID, y1_id, /*flags=*/0));
  TRY(xnn_define_binary(subgraph, xnn_binary_multiply, /*params=*/NULL, y2_id, y1_id, y3_id, /*flags=*/0));
  TRY(xnn_define_unary(subgraph, xnn_unary_clamp,
      &(union xnn_unary_params){.clamp = {.min = -INFINITY, .max = INFINITY}}, y3_id, y4_id, /*flags=*/0));
  TRY(xnn_define_static_transpose(subgraph, 6, /*perm=*/(size_t[]){5, 1, 0, 2, 4, 3}, y4_id, y5_id,
      /*flags=*/0));
  TRY(xnn_define_unary(subgraph, xnn_unary_abs, /*params=*/NULL, y5_id, y6_id, /*flags=*/0));
  TRY(xnn_create_runtime_v2(subgraph, /*threadpool=*/NULL, /*flags=*/XNN_FLAG_FORCE_FP16_INFERENCE, runtime));
  return xnn_status_success;
}

static const float x0_step0[432] = {-2.437447f, -3.2886052f, -3.5439057f, -3.142831f, 0.20893103f, 0.7906021f,
    -0.043724503f, -2.436885f, -0.61215055f, -2.9593732f, -1.1734804f, 0.033366516f, -0.50652593f, 1.5803169f,
    -2.5499525f, 0.025986835f, 1.0401253f, -0.46507156f, -3.4045517f, 0.3548869f, -0.8674646f, 0.060614057f,
    -0.22480702f, -0.687907f, 1.201855f, 3.3823538f, 3.1674993f, 0.33963162f, 3.4698236f, -1.4293959f,
    2.73979f, 1.5654334f, 3.7419076f, 1.4496837f, -2.6014254f, -1.1552497f, -0.26956525f, -3.8718278f,
    -0.28448617f, -2.4365556f, -1.5027092f, -0.19593138f, -3.7034411f, -2.8550177f, -2.2185173f, -0.44916856f,
    2.071896f, -3.3755193f, -1.7153367f, -3.1844752f, 1.8502574f, 3.1581652f, 1.2287556f, -1.0666709f,
    -0.01729717f, -1.0819037f, 1.1510895f, -2.894549f, -0.07995501f, -3.2745183f, -2.759185f, 2.0407383f,
    2.7542062f, 1.4766504f, 2.0051978f, -0.39565167f, 1.9243411f, -0.7277981f, 2.4775906f, 1.2275817f,
    -1.7968799f, 3.277621f, 0.8741749f, -3.1031637f, -0.07701696f, -1.0507977f, -0.511916f, -0.07345606f,
    -0.60394645f, 2.5967827f, -3.340006f, 0.13574502f, -1.1234009f, -0.42829245f, -2.4581466f, -2.3616133f,
    -1.9420403f, 0.21253465f, -1.052678f, 1.4327672f, 2.8083096f, 3.4267561f, 1.4961283f, 3.6075258f,
    1.6408767f, -2.6688397f, -0.9323809f, 1.0473816f, -0.33764744f, 3.1102886f, 3.042382f, -1.4682888f,
    -3.3246422f, -1.4517453f, -1.1091475f, -0.24071401f, 1.7431376f, 3.8797698f, -1.0795685f, -2.1708794f,
    0.21434358f, -0.52786726f, 2.3282511f, -0.46837974f, 2.2104309f, -0.58646065f, 1.1642948f, -0.39305937f,
    -1.1915207f, 3.247957f, 2.5012808f, -0.13805547f, -1.9601631f, -1.559773f, 2.658423f, -0.02713625f,
    1.0366637f, -2.2711082f, 3.6657836f, -2.0026019f, 0.059364248f, 2.2062774f, 0.04249664f, 2.3792827f,
    -3.8010955f, -0.6410911f, -3.7490966f, -1.8704836f, -0.08508399f, 0.29433244f, 1.1255614f, 3.166803f,
    -2.4647772f, -2.6276608f, -3.068843f, -2.9108212f, 1.0709659f, -0.82997775f, 2.8524497f, -1.4796283f,
    -3.847458f, -2.6717522f, -1.4728851f, 0.5944302f, -0.9950271f, -3.9617023f, -1.348378f, 1.3678402f,
    0.39764586f, -1.8428315f, 2.8070514f, 2.3335054f, -0.64910704f, 2.677077f, 2.8324053f, -0.450458f,
    2.5480323f, 3.8067987f, -2.834754f, -0.37214547f, 1.1261762f, -3.860661f, 0.71670264f, 2.434145f,
    -1.7716608f, -3.4090307f, 2.0609806f, -3.640448f, 0.15538804f, -0.3729481f, 1.7260303f, 2.2169082f,
    -0.20064601f, 2.4292753f, -3.2542636f, -3.9436734f, 0.028388593f, 2.5013285f, 0.7065627f, -3.4922743f,
    -2.7859988f, 0.24212995f, 2.305971f, -2.421944f, 3.8097591f, -2.9660053f, -3.0394115f, 2.0393667f,
    0.6715978f, -3.998862f, 3.0739477f, -0.45504835f, -2.9502232f, 0.62287676f, -2.1833794f, -3.137615f,
    2.5416164f, -1.7803894f, -3.5894048f, -1.5641127f, -1.3357315f, 1.2954818f, 0.09065917f, 1.1788286f,
    0.9012871f, -0.22522241f, -2.2470076f, -0.22182098f, -0.018693898f, 0.49020103f, 0.66373074f, 1.4011064f,
    0.8880525f, -0.7617456f, -3.5879745f, -3.3013358f, 1.8797439f, 3.8193016f, -1.98608f, 1.1720439f,
    -2.03042f, 1.1914873f, 3.2868118f, -0.12537242f, -2.1697125f, 2.6652064f, -0.4378494f, 2.4935763f,
    -1.6316898f, -1.7529554f, -3.8427148f, -0.26195f, -3.1350358f, 3.6718664f, 0.48729512f, -0.318207f,
    -0.8663366f, -0.5509963f, -0.09276594f, 0.5194339f, -1.0843843f, 0.14523916f, -1.2585902f, 0.016311174f,
    3.4465663f, -0.030058522f, 2.4850433f, -2.047145f, -3.8638468f, -1.189678f, 1.38121f, 3.2480843f,
    -3.688936f, 0.14431036f, -1.8457412f, -3.0804684f, 1.6873956f, 3.169898f, -0.3000564f, 0.9824343f,
    2.3248217f, 2.9156907f, 2.5943732f, 0.59568816f, -1.3730247f, 2.5219638f, 0.615058f, 1.2718668f,
    -1.1918808f, 3.7766478f, 1.5511175f, 0.9405325f, -2.765112f, -0.20553154f, 0.56562454f, -1.5270072f,
    3.4427135f, -1.0492865f, 0.29373005f, -0.99602556f, 2.0035481f, 1.3053857f, 0.7584523f, 3.184758f,
    3.9716418f, 2.4453871f, -1.3364813f, 3.2044427f, 1.4961963f, -3.0125487f, 0.46135014f, -0.19803452f,
    -2.9482503f, -2.4573748f, 1.4046404f, 0.6771264f, 2.9087446f, -3.9788744f, 3.3481226f, 2.2545376f,
    -2.0822809f, 3.9610245f, 3.1763618f, 3.0326114f, 3.6685927f, -1.0846994f, -1.9534183f, 3.8780975f,
    -3.799369f, 2.7590575f, 2.8798745f, -3.1377504f, -0.66031754f, 1.6349664f, -3.1694434f, 2.0486026f,
    1.948781f, -0.9060164f, -3.4796352f, -2.0662055f, 3.8352356f, -3.2600317f, -2.3357542f, -2.6802828f,
    -0.23768027f, -1.6455803f, -3.4095109f, 2.5375047f, -2.9816306f, 0.40543678f, -1.8570946f, 3.468868f,
    -1.2720412f, 0.7161497f, 0.9861662f, -1.8160237f, 0.6203422f, -0.024684576f, -2.6272953f, -0.87001485f,
    2.7079527f, 1.4424548f, -1.4651139f, 3.7026753f, -2.6477847f, 3.5328274f, 2.562545f, -2.205816f,
    3.339755f, -1.5792542f, 3.011131f, 1.3305782f, -3.6449802f, 0.6090083f, -1.5697397f, 1.933709f,
    -2.336272f, 2.6476655f, -1.8202038f, 1.6184884f, 3.7514205f, -3.1859536f, -1.7042994f, 3.028391f,
    -2.1439903f, -0.9706334f, 3.0281463f, 1.7259562f, 0.49147454f, 0.19056293f, -2.547276f, 1.8677207f,
    2.303708f, -3.1466575f, 1.4494028f, 3.8004074f, 0.57945144f, -0.21738532f, -2.2212203f, 0.21465519f,
    -1.9810514f, -2.3375812f, 0.3655637f, -1.9216617f, -2.7879248f, 2.637915f, -2.8998735f, -2.9205022f,
    -2.6721113f, -3.679209f, -0.81000483f, 3.634246f, -1.6297026f, 0.5740696f, -1.31835f, 0.478444f,
    -3.682065f, 0.4592228f, 3.1681097f, -2.1250281f, -3.8294108f, 1.7316399f, -0.25899667f, 1.6416054f,
    -0.8983834f, 1.2837543f, 1.3332151f, -0.44169983f, -3.6249695f, 2.2411063f, 0.30530077f, 2.3919344f,
    3.3226202f, 2.3433955f, -0.22907495f, -0.23695885f, 0.63149214f, 3.3892798f, -3.4769566f, -1.1163998f,
    -1.2658182f, 0.6500808f};
static const float x1_step0[216] = {-3.7355268f, -1.9944925f, -1.3342894f, 0.45267916f, -3.5086565f,
    1.5153048f, -0.18207584f, 3.388901f, 2.602423f, 2.7327363f, 1.1716354f, 0.09360958f, 3.1275766f,
    2.9655652f, -1.8276478f, 1.269661f, -2.8587916f, -3.216764f, -2.82108f, -2.4582136f, -0.48782155f,
    2.0213265f, -0.6993852f, 3.7346435f, 1.8609941f, 3.7068205f, -0.7647051f, -3.993509f, -0.032409742f,
    2.660752f, 1.4415965f, -1.8014627f, 1.4828752f, 2.7810419f, -2.7437406f, 1.6419797f, 3.8981113f,
    -3.6578712f, 3.9247227f, -0.39446348f, 0.8065329f, 3.581689f, 0.77833796f, -3.1009862f, 2.9990203f,
    2.0146353f, -0.32902026f, -2.037428f, -0.83755827f, 1.9620671f, -1.2672278f, 2.109373f, -0.9811103f,
    2.8047523f, -2.8989096f, -2.8838255f, 3.6325328f, -2.144487f, 3.7074916f, 0.26529187f, -3.5269349f,
    -2.747577f, -3.75262f, -2.0903318f, -0.9216662f, 2.0609472f, 0.48809573f, -2.4399004f, -0.86432856f,
    -0.24573559f, -3.7356708f, -2.2368693f, -3.1233485f, -3.360382f, -3.6318216f, 3.2342494f, 1.2863743f,
    -2.987726f, 3.179889f, -1.5562494f, 3.0051475f, 0.017724833f, -1.8062106f, -1.2349061f, 0.915262f,
    2.9633687f, -2.2365403f, 0.22034337f, 2.502083f, -1.8647381f, 0.9254214f, -2.2749863f, -2.6472237f,
    -3.2536795f, 2.4770365f, 1.7377543f, 3.50626f, 1.9308406f, -3.2335122f, -0.6099348f, 2.8142242f,
    -3.5829177f, -0.54980206f, 3.155936f, 0.015817678f, 3.2934194f, -3.7591975f, -1.2036929f, 2.8442566f,
    1.1482915f, -2.0680673f, 0.5453322f, 1.6482483f, -3.4043777f, -3.574827f, -0.53700733f, -1.3721496f,
    -2.6453183f, -3.4062f, 3.7291982f, -0.93640524f, -3.1742392f, 3.92614f, 2.1840112f, 0.52596974f,
    -2.8708436f, -2.3987846f, -1.2046568f, 1.5732152f, 3.6445017f, -1.6527034f, 0.70305914f, 0.6832799f,
    2.3228343f, -3.8483136f, -0.2433433f, -2.1960998f, -2.9220445f, -1.7158842f, 0.24454656f, 1.7208959f,
    -1.770057f, 3.0630543f, -2.3608408f, -0.72751653f, 0.8506827f, -2.2891362f, -0.63885605f, -0.768542f,
    1.3923665f, 1.8742332f, -1.2527784f, -1.9547373f, -3.2348828f, 3.021638f, 0.9257887f, -0.7190194f,
    1.8346939f, 0.69007486f, -3.5014913f, -3.9769478f, 3.6841676f, 3.1906574f, 2.7285275f, -1.7054595f,
    2.044521f, 2.6474473f, -0.898547f, 2.3357391f, 1.1455959f, 3.6228254f, 0.65894485f, -0.9317674f,
    2.8766282f, 3.870291f, 2.0945826f, -1.3455372f, 1.3754565f, 3.841291f, -1.287639f, -0.8308959f,
    -3.8461504f, 0.43456662f, 2.6341999f, 3.0220199f, 0.6124836f, -1.8769894f, 2.4042659f, 3.6015677f,
    1.018326f, -0.529555f, 3.8357394f, 2.0288472f, -2.8387916f, 1.7696166f, 2.1292353f, -1.8407128f,
    -3.7814133f, 0.8490379f, -2.6267598f, -3.4773626f, 3.7965243f, 1.5857296f, 2.9334548f, -2.50239f,
    -2.5176501f, -1.654029f, -0.006077904f, -3.0166814f, 1.5568205f, 1.4935305f, 1.8346164f, 2.7151942f,
    0.3402852f, 2.0868354f, -0.772768f};

static enum xnn_status step0(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, x0_id, 6, (size_t[]){2, 2, 3, 3, 3, 4}));
  TRY(xnn_reshape_external_value(runtime, x1_id, 6, (size_t[]){2, 2, 3, 3, 3, 2}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor x0_tensor = new_input(x0_step0, 1728);
  const struct tensor x1_tensor = new_input(x1_step0, 864);
  const struct tensor y0_tensor = new_output(runtime, y0_id, sizeof(float), 0xff);
  check_shape(&y0_tensor, "y0", 6, (size_t[]){2, 2, 3, 3, 3, 4});
  const struct tensor y1_tensor = new_output(runtime, y1_id, sizeof(float), 0xff);
  const struct tensor y2_tensor = new_output(runtime, y2_id, sizeof(float), 0xff);
  const struct tensor y3_tensor = new_output(runtime, y3_id, sizeof(float), 0xff);
  const struct tensor y4_tensor = new_output(runtime, y4_id, sizeof(float), 0xff);
  const struct tensor y5_tensor = new_output(runtime, y5_id, sizeof(float), 0xff);
  const struct tensor y6_tensor = new_output(runtime, y6_id, sizeof(float), 0xff);
  const struct xnn_external_value buffers[] = {
      {x0_id, x0_tensor.data},
      {x1_id, x1_tensor.data},
      {y0_id, y0_tensor.data},
      {y1_id, y1_tensor.data},
      {y2_id, y2_tensor.data},
      {y3_id, y3_tensor.data},
      {y4_id, y4_tensor.data},
      {y5_id, y5_tensor.data},
      {y6_id, y6_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 9, buffers));
  TRY(xnn_invoke_runtime(runtime));
  const double got = ((const float*)y0_tensor.data)[0];
  if (!(got >= 2.365234375 && got <= 2.423828125)) {
    FAULT("element 0 of y0 is %.10g, where 2.390625 is right", got);
  }
  return xnn_status_success;
}

int main(void) {
#ifdef __GLIBC__
  mallopt(M_PERTURB, 165);  // Memory that was never set, or is freed, holds the same nonsense on each run.
#endif
  if (xnn_initialize(NULL)) return 2;
  xnn_subgraph_t subgraph;
  if (xnn_create_subgraph(/*external_value_ids=*/9, /*flags=*/0, &subgraph)) return 2;
  xnn_runtime_t runtime = NULL;
  build(subgraph, &runtime);
  xnn_delete_subgraph(subgraph);
  if (!runtime) return 0;  // A library may refuse what it lacks.
  step0(runtime);
  xnn_delete_runtime(runtime);
  fputs("no fault\n", stderr);
  return 0;
}
