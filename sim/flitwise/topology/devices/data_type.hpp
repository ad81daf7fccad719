#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace flitwise {

enum class DataType : std::uint8_t { fp64, fp32, tf32, fp16, bf16, fp8, int8, mxfp8, mxfp6, mxfp4 };
inline constexpr std::size_t data_type_count = 10;

/// The YAML names of the data types, indexed by DataType.
const std::vector<std::string>& get_data_type_names();
const std::string& get_name(DataType type);

/// The storage size of one value. An MX format includes one scale byte per block of 32 values.
double get_bytes_per_value(DataType type);

/// An array of numbers indexed by DataType.
struct PerDataType {
  std::array<double, data_type_count> values{};

  double& operator[](DataType type) { return values[std::to_underlying(type)]; }
  double operator[](DataType type) const { return values[std::to_underlying(type)]; }
};

}  // namespace flitwise
