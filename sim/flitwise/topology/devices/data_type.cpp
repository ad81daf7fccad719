#include "flitwise/topology/devices/data_type.hpp"

namespace flitwise {

const std::vector<std::string>& get_data_type_names() {
  static const std::vector<std::string> names{"fp64", "fp32", "tf32",  "fp16",  "bf16",
                                              "fp8",  "int8", "mxfp8", "mxfp6", "mxfp4"};
  return names;
}

const std::string& get_name(DataType type) {
  return get_data_type_names()[std::to_underlying(type)];
}

double get_bytes_per_value(DataType type) {
  static constexpr PerDataType bytes{{8, 4, 4, 2, 2, 1, 1, 33.0 / 32, 25.0 / 32, 17.0 / 32}};
  return bytes[type];
}

}  // namespace flitwise
