// libFuzzer entry point for the parser that FLITWISE_FUZZ_TARGET selects. A parser may reject input
// only by throwing InputError; any other exception is a failure. tools/fuzz.sh builds and runs it.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <map>
#include <stdexcept>
#include <string>

#include "flitwise/collective/msccl.hpp"
#include "flitwise/study/simulation.hpp"
#include "flitwise/study/validation/benchmark_log.hpp"
#include "flitwise/topology/import/import.hpp"
#include "support/input_errors.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

void call_all_accessors(const Value& value) {
  if (value.is_scalar()) {
    get_input_error([&] { value.integer(INT64_MIN, INT64_MAX); });
    get_input_error([&] { value.number(-1, 1); });
    get_input_error([&] { value.ratio(); });
    get_input_error([&] { value.size(); });
    get_input_error([&] { value.time(); });
    get_input_error([&] { value.rate(); });
    get_input_error([&] { value.hertz(); });
    get_input_error([&] { value.boolean(); });
  } else if (value.is_list()) {
    for (const Value& item : value.items()) call_all_accessors(item);
  } else {
    for (const auto& [key, item] : value.entries()) call_all_accessors(item);
  }
}

void fuzz_yaml(const std::string& text) {
  const Value value = Value::parse(text);
  call_all_accessors(value);
  value.with_override(text.substr(text.rfind('#') + 1)).to_yaml();
}

/// True if `text` may contain a path outside the working directory: an absolute path, ".." or a
/// backslash escape. A slash after an alphanumeric character, as in "GB/s", does not match.
bool may_contain_external_path(const std::string& text) {
  const auto is_absolute_path_start = [](unsigned char previous, char current) {
    return current == '/' && std::isalnum(previous) == 0;
  };
  return std::ranges::adjacent_find(text, is_absolute_path_start) != text.end() ||
         text.starts_with('/') || text.contains("..") || text.contains('\\');
}

void fuzz_topology(const std::string& text) {
  // Numbers of 4 or more digits are skipped: large topologies are valid, but slow down fuzzing.
  const auto is_digit = [](char c, char) { return c >= '0' && c <= '9'; };
  const bool has_large_number =
      std::search_n(text.begin(), text.end(), 4, '0', is_digit) != text.end();
  if (!has_large_number && !may_contain_external_path(text)) read_topology(Value::parse(text));
}

void fuzz_scenario(const std::string& text) {
  static const auto machine = read_machine(Value::of_text("dgx1-p100"));
  if (!may_contain_external_path(text)) read_scenario(Value::parse(text), machine);
}

void fuzz_import(const std::string& text) {
  const std::string yaml = import_topology(text, "input").yaml;
  const std::string error = get_input_error([&] { read_topology(Value::parse(yaml)); });
  if (error != "no error") {
    throw std::logic_error("read_topology rejected the imported YAML: " + error);
  }
}

std::string write_temp_file(const std::string& file_name, const std::string& content) {
  static const TempDirectory directory;
  return directory.write_file(file_name, content);
}

void fuzz_chakra(const std::string& bytes) {
  static const auto machine = read_machine(Value::of_text("dgx1-p100"));
  const std::string trace_path = write_temp_file("trace.0.et", bytes);
  const std::string yaml =
      std::format("workload: {{op: chakra, path: '{}', replicate: true}}", trace_path);
  read_scenario(Value::parse(yaml), machine);
}

using FuzzTarget = void (*)(const std::string&);

FuzzTarget select_fuzz_target() {
  const std::map<std::string, FuzzTarget> targets{
      {"yaml", fuzz_yaml},
      {"topology", fuzz_topology},
      {"scenario", fuzz_scenario},
      {"import", fuzz_import},
      {"chakra", fuzz_chakra},
      {"msccl", [](const std::string& text) { load_msccl(write_temp_file("input", text)); }},
      {"nccl-tests",
       [](const std::string& text) { read_benchmark_log(write_temp_file("input", text)); }}};
  const char* target_name = std::getenv("FLITWISE_FUZZ_TARGET");
  return targets.at(target_name == nullptr ? "yaml" : target_name);
}

}  // namespace
}  // namespace flitwise

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const flitwise::FuzzTarget run_target = flitwise::select_fuzz_target();
  flitwise::get_input_error([&] { run_target(std::string(data, data + size)); });
  return 0;
}
