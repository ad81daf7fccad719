#include <gmock/gmock.h>

#include <format>
#include <string>

#include "support/scenarios.hpp"

namespace flitwise {
namespace {

std::string find_workload_bottleneck(const std::string& topology, const std::string& operations) {
  return simulate_yaml(
             std::format("{{topology: {}, fidelity: flow, workload: [{}]}}", topology, operations))
      .bottleneck;
}

void expect_limit_key(const std::string& topology, const std::string& operations,
                      const std::string& key) {
  EXPECT_THAT(find_workload_bottleneck(topology, operations),
              testing::AllOf(testing::StartsWith("limit: "), testing::EndsWith("`" + key + "`")))
      << operations;
}

TEST(LimitBottleneck, NamesBindingLibraryKey) {
  const auto expect_library_key = [](const std::string& library, const std::string& key) {
    expect_limit_key(
        "dgx-a100",
        std::format("{{op: all_reduce, size: 256 MiB, algorithm: ring, protocol: simple, "
                    "launch: single-thread, fold: false, library: {}}}",
                    library),
        "library." + key);
  };
  expect_library_key("{injection_limit: 50 GB/s}", "injection_limit");
  expect_library_key("{protocols: {simple: {channel_rate: 1 GB/s}}}",
                     "protocols.simple.channel_rate");
  expect_library_key("{protocols: {simple: {start: 10 ms}}}", "protocols.simple.start");
  expect_library_key("{duty: 0.2}", "duty");
  expect_library_key("{launch: {per_gpu: 10 ms}}", "launch.per_gpu");
  expect_library_key("{launch: {stagger: 10 ms}}", "launch.stagger");
  expect_limit_key("dgx-h100", "{op: all_to_all, size: 1 GiB, fold: false}",
                   "library.protocols.send-receive.injection_limit");
}

TEST(LimitBottleneck, NamesSwitchReductionRate) {
  expect_limit_key("{extend: dgx-h100, devices: {nvswitch3: {reduction_rate: 40 GB/s}}}",
                   "{op: all_reduce, size: 256 MiB, algorithm: nvls, fold: false}",
                   "reduction_rate");
}

TEST(LimitBottleneck, NamesBindingCopyKey) {
  expect_limit_key("frontier-mi250x", "{op: copy, from: gpu0, to: gpu1, size: 1 GiB}",
                   "copy.engine_rate");
  expect_limit_key("dgx-h100", "{op: copy, from: gpu0, to: gpu1, size: 4 KiB, repeat: 9}",
                   "copy.launch");
  expect_limit_key("power8-minsky", "{op: copy, from: cpu0, to: gpu0, size: 1 GiB}",
                   "copy.read_rate");
}

TEST(LimitBottleneck, NamesRequestWindow) {
  expect_limit_key("dgx-h100", "{op: read, from: gpu0, to: gpu1, size: 64 MiB, outstanding: 8}",
                   "outstanding");
  expect_limit_key(
      "dgx-h100",
      "{op: stream, kind: read, gpu: gpu0, from: gpu1, size: 64 MiB, sms: 1, loads_in_flight: 1}",
      "loads_in_flight");
}

TEST(LimitBottleneck, SlackLimitIsNotNamed) {
  EXPECT_THAT(
      find_workload_bottleneck(
          "dgx-a100",
          "{op: all_reduce, size: 1 GiB, fold: false, library: {injection_limit: 280 GB/s}}"),
      testing::StartsWith("link"));
  // Three concurrent copies each use their engine for about half of the run.
  EXPECT_THAT(find_workload_bottleneck("dgx1-p100",
                                       "{op: copy, from: gpu0, to: gpu1, size: 1 GiB}, {op: copy, "
                                       "from: gpu0, to: gpu2, size: 1 GiB}, "
                                       "{op: copy, from: gpu0, to: gpu3, size: 1 GiB}"),
              testing::StartsWith("link"));
}

}  // namespace
}  // namespace flitwise
