#include "flitwise/study/validation/measurements.hpp"

#include <algorithm>
#include <format>
#include <string_view>

#include "flitwise/collective/collective.hpp"
#include "flitwise/config/built_in_files.hpp"

namespace flitwise {
namespace {

/// Sets `measured.size`, and the `size` or `shape` of each workload item, from `key`: a key of the
/// `figures` map, which is a size such as "1 MiB" or a GEMM shape such as "64x64x64".
void set_measured_size(MeasuredCase& measured, std::string key, const SourceLocation& location) {
  const bool is_gemm = measured.unit == MeasuredUnit::TFLOPS;
  if (is_gemm) std::ranges::replace(key, 'x', ',');
  const Value extent = is_gemm ? Value::parse("[" + key + "]") : Value::of_text(key, location);
  measured.size = is_gemm ? 1 : extent.size();
  if (is_gemm) {
    for (const Value& dimension : extent.items()) measured.size *= dimension.integer(1, 1 << 20);
  }
  for (Value& item : measured.workload_items) item = item.with(is_gemm ? "shape" : "size", extent);
}

/// Returns a case with the fields that are common to all measurements of `series`.
MeasuredCase read_measured_series(const Value& series) {
  series.allow(
      {"machine", "gpu", "set", "nodes", "gpus", "use", "variant", "run", "unit", "figures"});
  MeasuredCase measured{.gpus_per_node = series.find("gpus"),
                        .workload_items = series.at("run").items()};
  if (const auto gpu = series.find("gpu")) {
    measured.machine = gpu->text();
    measured.topology = Value::parse(std::format("nodes: [{{name: gpu0, gpu: {}}}]", gpu->text()));
  } else {
    measured.topology = series.at("machine");
    measured.machine = measured.topology.text();
  }
  for (const auto& [path, value] : series.find("set").value_or(Value()).entries()) {
    measured.topology = measured.topology.with(path, value);
  }
  if (const auto nodes = series.find("nodes")) {
    measured.node_count = static_cast<int>(nodes->integer(1, 4096));
  }
  if (const auto variant = series.find("variant")) measured.variant = variant->text();
  measured.op = measured.workload_items.front().at("op").text();
  measured.fitted = series.at("use").choice<bool>({{"fit", true}, {"check", false}});
  measured.unit =
      static_cast<MeasuredUnit>(series.at("unit").keyword({"us", "GB/s", "busbw", "TFLOP/s"}));
  return measured;
}

}  // namespace

bool MeasuredCase::is_collective() const {
  return std::ranges::contains(get_collective_names(), op);
}

std::vector<MeasuredCase> load_built_in_measurements() {
  std::vector<MeasuredCase> cases;
  std::size_t series_count = 0;
  for (const BuiltInFile& file : get_built_in_files()) {
    if (!std::string_view(file.path).starts_with("measurements/")) continue;
    const Value group = Value::parse(file.text, file.path).allow({"group", "origin", "series"});
    for (const Value& series : group.at("series").items()) {
      MeasuredCase prototype = read_measured_series(series);
      prototype.group = group.at("group").text();
      prototype.source = group.at("origin").text();
      prototype.series_index = series_count++;
      for (const auto& [key, value] : series.at("figures").entries()) {
        MeasuredCase& measured = cases.emplace_back(prototype);
        set_measured_size(measured, key, value.get_location());
        measured.value = value.number(1e-9, 1e12);
      }
    }
  }
  return cases;
}

}  // namespace flitwise
