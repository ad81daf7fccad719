#include <gmock/gmock.h>

#include <format>
#include <string>
#include <utility>

#include "flitwise/workload/workload.hpp"
#include "support/input_errors.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

/// The message of the `InputError` that reading the YAML list `items` on `topology` throws.
std::string get_workload_reader_error(const std::string& items,
                                      const std::string& topology = "dgx1-p100") {
  const auto machine = read_machine(Value::parse(topology));
  return get_input_error([&] { read_workload(Value::parse(items), *machine); });
}

TEST(WorkloadReader, RejectsDependencyCycles) {
  EXPECT_THAT(get_workload_reader_error("[{name: a, op: delay, duration: 1 us, after: c},"
                                        " {name: b, op: delay, duration: 1 us, after: a},"
                                        " {name: c, op: delay, duration: 1 us, after: b}]"),
              HasSubstr("c after b after a after c"));
  EXPECT_THAT(get_workload_reader_error("[{name: a, op: delay, duration: 1 us, after: a}]"),
              HasSubstr("a after a"));
}

TEST(WorkloadReader, RejectsUnknownAndDuplicateNames) {
  EXPECT_THAT(get_workload_reader_error("[{name: first, op: delay, duration: 1 us},"
                                        " {op: delay, duration: 1 us, after: frist}]"),
              HasSubstr("did you mean \"first\""));
  EXPECT_THAT(get_workload_reader_error(
                  "[{name: a, op: delay, duration: 1 us}, {name: a, op: delay, duration: 1 us}]"),
              HasSubstr("duplicate item name \"a\"; rename"));
  EXPECT_THAT(get_workload_reader_error("[{op: wrte}]"), HasSubstr("did you mean \"write\""));
}

TEST(WorkloadReader, RejectsEmptyList) {
  EXPECT_THAT(get_workload_reader_error("[]"), HasSubstr("is empty"));
}

TEST(WorkloadReader, RejectsInvalidWrites) {
  const auto get_write_error = [](const std::string& keys) {
    return get_workload_reader_error("[{op: write, from: gpu0, " + keys + "}]");
  };
  EXPECT_THAT(get_write_error("to: gpu1, size: 1 MiB, payload: 512 B"), HasSubstr("to 256 B"));
  EXPECT_THAT(get_write_error("to: gpu1, size: 1 MiB, payload: 256 B, byte_enables: true"),
              HasSubstr("to 128 B"));
  EXPECT_THAT(get_write_error("to: gpu1, size: 1 MiB, duration: 1 us"),
              HasSubstr("exactly one of `size`"));
  EXPECT_THAT(get_write_error("to: gpu1"), HasSubstr("exactly one of `size`"));
  EXPECT_THAT(get_write_error("to: gpu1, size: 0"), HasSubstr("at least 1 B"));
  EXPECT_THAT(get_write_error("to: gpu0, size: 1 MiB"), HasSubstr("two different nodes"));
}

TEST(WorkloadReader, RejectsInvalidCopies) {
  const auto get_copy_error = [](const std::string& keys) {
    return get_workload_reader_error("[{op: copy, " + keys + "}]");
  };
  EXPECT_THAT(get_copy_error("from: cpu0, to: cpu1, size: 1"),
              HasSubstr("requires a GPU endpoint"));
  EXPECT_THAT(get_copy_error("from: gpu0, to: gpu0, size: 1"),
              HasSubstr("source and destination are both gpu0"));
  EXPECT_THAT(get_copy_error("from: gpu0, to: gpu1, size: 0"), HasSubstr("at least 1 B"));
}

TEST(WorkloadReader, RejectsInvalidKernels) {
  for (const auto& [keys, expected_message] :
       {std::pair{"op: kernel, threads: 1024, registers: 128", "requires more registers"},
        {"op: kernel, shared_memory: 1 MiB", "requires more shared memory"},
        {"op: gemm, shape: [8, 8, 8], dtype: mxfp4", "mxfp4 is not supported by any unit of h100"},
        {"op: gemm, shape: [8, 8]", "must be [M, N, K]"},
        {"op: stream, size: 1 TiB", "h100 has 80 GiB"},
        {"op: stream, size: 1 GiB, kind: write, from: gpu1", "reads 0 B"}}) {
    EXPECT_THAT(get_workload_reader_error(std::format("[{{gpu: gpu0, {}}}]", keys), "dgx-h100"),
                HasSubstr(expected_message));
  }
}

}  // namespace
}  // namespace flitwise
