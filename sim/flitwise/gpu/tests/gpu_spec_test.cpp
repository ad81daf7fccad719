#include "flitwise/topology/devices/gpu_spec.hpp"

#include <gmock/gmock.h>

#include "flitwise/gpu/tests/built_in_gpu.hpp"
#include "support/input_errors.hpp"

namespace flitwise {
namespace {

TEST(GpuSpec, DerivedPeakRatesMatchPublishedValues) {
  struct PublishedPeak {
    const char* gpu;
    DataType type;
    double tflops;
  };
  using enum DataType;
  for (const PublishedPeak& peak : {PublishedPeak{"p100", fp16, 21.2},
                                    {"v100", fp16, 125},
                                    {"a100", fp16, 312},
                                    {"h100", fp16, 989},
                                    {"h100", fp32, 67},
                                    {"h100", fp64, 67},
                                    {"h200", fp8, 1979},
                                    {"b200", fp16, 2250},
                                    {"b200", mxfp4, 9000},
                                    {"gb200", fp16, 2500},
                                    {"mi250x", fp16, 383.0 / 2},
                                    {"mi300x", fp16, 1307},
                                    {"mi300x", fp32, 163.4},
                                    {"mi350x", fp32, 144.2},
                                    {"mi355x", fp32, 157.3},
                                    {"mi355x", fp64, 78.6},
                                    {"mi355x", fp16, 2517}}) {
    EXPECT_NEAR(read_built_in_gpu(peak.gpu).get_peak_rate(peak.type) / 1e12, peak.tflops,
                peak.tflops / 100)
        << peak.gpu << ' ' << get_name(peak.type);
  }
  EXPECT_EQ(read_built_in_gpu("h100").get_max_resident_threads(), 270'336);
  EXPECT_NEAR(read_built_in_gpu("h100").get_ridge_point(fp16), 295, 1);
  EXPECT_EQ(read_built_in_gpu("mi355x").shared.size, 160 * 1024);
}

TEST(GpuSpec, MxFormatSizeIncludesSharedScaleByte) {
  EXPECT_EQ(32 * get_bytes_per_value(DataType::mxfp8), 33);
  EXPECT_EQ(32 * get_bytes_per_value(DataType::mxfp6), 25);
  EXPECT_EQ(32 * get_bytes_per_value(DataType::mxfp4), 17);
}

TEST(GpuSpec, UnsupportedDataTypeErrorListsSupportedTypes) {
  const auto get_error = [](const char* yaml) {
    return get_input_error(
        [&] { read_arithmetic(Value::parse(yaml), read_built_in_gpu("v100"), "fp32"); });
  };
  EXPECT_THAT(get_error("dtype: fp8"),
              testing::HasSubstr("`dtype` fp8 is not supported by any unit of v100; "
                                 "choose from fp64, fp32, fp16"));
  EXPECT_THAT(
      get_error("unit: matrix"),
      testing::HasSubstr("fp32 is not supported by the matrix unit of v100; choose from fp16"));
}

}  // namespace
}  // namespace flitwise
