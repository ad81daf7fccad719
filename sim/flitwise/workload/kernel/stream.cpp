#include <format>
#include <memory>
#include <string>
#include <utility>

#include "flitwise/config/named_rows.hpp"
#include "flitwise/workload/kernel/grid_program.hpp"
#include "flitwise/workload/kernel/kernel_ops.hpp"

namespace flitwise {
namespace {

/// A kernel of the STREAM benchmark, or its read-only or write-only variant.
struct StreamKind {
  const char* name;
  int input_array_count;
  int output_array_count;
  int operations_per_element;
};

constexpr StreamKind stream_kinds[] = {
    {"triad", 2, 1, 2}, {"read", 1, 0, 0},  {"write", 0, 1, 0},
    {"copy", 1, 1, 0},  {"scale", 1, 1, 1}, {"add", 2, 1, 1},
};

KernelProgram read_stream_program(const Value& spec, const KernelPlacement& placement) {
  const auto name = spec.find("kind");
  const StreamKind& kind = name ? get_row_by_name(*name, stream_kinds) : stream_kinds[0];
  const Bytes array_bytes = spec.at("size").size();
  if (array_bytes == 0 || array_bytes > Bytes{1} << 58) {
    spec.at("size").fail(
        std::format("must be from 1 B to 256 PiB, but is {}", format_size(array_bytes)));
  }

  KernelSpec kernel{.arithmetic = read_arithmetic(spec, placement.gpu, "fp32"),
                    .read = {array_bytes * kind.input_array_count},
                    .write = {array_bytes * kind.output_array_count},
                    .access_bytes = 16};
  kernel.operations = static_cast<double>(array_bytes) /
                      get_bytes_per_value(kernel.arithmetic.type) * kind.operations_per_element;
  read_block_options(spec, placement.gpu, kernel);
  if (!spec.find("blocks")) {
    kernel.blocks = ceil_div(
        array_bytes, Bytes{kernel.block.threads} * kernel.access_bytes * kernel.loads_in_flight);
  }
  return read_grid_program(spec, placement, std::move(kernel));
}

}  // namespace

std::unique_ptr<Operation> read_stream(const std::string& /*op*/, const Value& spec,
                                       const Machine& machine) {
  return make_kernel_operation(spec, machine, append_grid_keys({"kind", "size", "dtype"}),
                               read_stream_program);
}

}  // namespace flitwise
