#include <gmock/gmock.h>
#include <protozero/pbf_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <iterator>
#include <map>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/input_errors.hpp"
#include "support/scenarios.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

/// The values of `NodeType` in Chakra's et_def.proto.
enum ChakraNodeType : std::uint8_t {
  comp_node = 4,
  comm_send_node = 5,
  comm_recv_node = 6,
  comm_coll_node = 7
};

struct ChakraNode {
  std::uint64_t id;
  ChakraNodeType type;
  std::vector<std::uint64_t> data_dependencies;
  std::uint64_t duration_us = 0;
  std::map<std::string, std::int64_t> attributes;
};
using ChakraTrace = std::vector<ChakraNode>;

std::string encode_chakra_trace(const ChakraTrace& nodes) {
  std::string contents;
  for (const ChakraNode& node : nodes) {
    std::string record;
    protozero::pbf_writer fields(record);
    fields.add_uint64(1, node.id);
    fields.add_string(2, std::format("op{}", node.id));
    fields.add_uint64(3, node.type);
    fields.add_packed_uint64(5, node.data_dependencies.begin(), node.data_dependencies.end());
    fields.add_uint64(7, node.duration_us);
    for (const auto& [name, value] : node.attributes) {
      protozero::pbf_writer attribute(fields, 10);
      attribute.add_string(1, name);
      attribute.add_int64(9, value);
    }
    protozero::write_varint(std::back_inserter(contents), record.size());
    contents += record;
  }
  return contents;
}

/// The default `comm_type` is all-reduce, and the default `process_group` contains all ranks.
ChakraNode make_collective_node(std::uint64_t id, std::vector<std::uint64_t> dependencies,
                                Bytes size, int comm_type = 0, int process_group = 0) {
  return {
      .id = id,
      .type = comm_coll_node,
      .data_dependencies = std::move(dependencies),
      .attributes = {{"comm_type", comm_type}, {"comm_size", size}, {"pg_name", process_group}}};
}

/// A send or receive of 1 MiB.
ChakraNode make_point_to_point_node(std::uint64_t id, ChakraNodeType type, int peer_rank,
                                    std::vector<std::uint64_t> dependencies = {}) {
  return {.id = id,
          .type = type,
          .data_dependencies = std::move(dependencies),
          .attributes = {{type == comm_send_node ? "comm_dst" : "comm_src", peer_rank},
                         {"comm_size", 1 << 20}}};
}

OpResult simulate_dgx_h100_operation(const std::string& operation) {
  return simulate_yaml("topology: dgx-h100\nfidelity: flow\nworkload: [" + operation + "]")
      .ops.at(0);
}

/// Records a test failure if `op` did not complete.
double get_completion_time_us(const OpResult& op) {
  EXPECT_TRUE(op.end.has_value()) << op.name << " did not complete";
  return to_us(op.end.value_or(never));
}

double get_replay_detail_us(const OpResult& op, const std::string& key) {
  return get_detail<double>(op, key + "_ns") / 1e3;
}

class ChakraReplay : public testing::Test {
 protected:
  /// Writes one file per non-empty element of `traces`. Returns the common path prefix.
  std::string write_traces(const std::vector<ChakraTrace>& traces) {
    const std::string prefix = std::format("trace{}", next_prefix_number_++);
    for (const auto [rank, trace] : std::views::enumerate(traces)) {
      if (trace.empty()) continue;
      directory.write_file(std::format("{}.{}.et", prefix, rank), encode_chakra_trace(trace));
    }
    return directory.get_path() / prefix;
  }

  static OpResult replay_files(const std::string& path, const std::string& options = "") {
    return simulate_dgx_h100_operation(
        std::format("{{op: chakra, path: '{}', {}}}", path, options));
  }
  OpResult replay_traces(const std::vector<ChakraTrace>& traces, const std::string& options = "") {
    return replay_files(write_traces(traces), options);
  }
  std::string get_replay_error(const std::vector<ChakraTrace>& traces) {
    return get_input_error([&] { replay_traces(traces); });
  }

  TempDirectory directory;

 private:
  int next_prefix_number_ = 0;
};

TEST_F(ChakraReplay, ReportsComputeAndHiddenAndExposedCommunicationTime) {
  const double all_reduce_us =
      get_completion_time_us(simulate_dgx_h100_operation("{op: all_reduce, size: 256 MiB}"));
  const OpResult op = replay_traces({{{1, comp_node, {}, 100},
                                      make_collective_node(2, {1}, 256 << 20),
                                      {3, comp_node, {1}, 300},
                                      {4, comp_node, {2, 3}, 50}}});
  EXPECT_EQ(get_detail<std::int64_t>(op, "ranks"), 8);
  EXPECT_NEAR(get_completion_time_us(op), 150 + all_reduce_us, 0.01);
  EXPECT_NEAR(get_replay_detail_us(op, "compute"), 450, 0.01);
  EXPECT_NEAR(get_replay_detail_us(op, "hidden_communication"), 300, 0.01);
  EXPECT_NEAR(get_replay_detail_us(op, "exposed_communication"), all_reduce_us - 300, 0.01);
  EXPECT_THAT(get_detail<std::vector<std::string>>(op, "critical_path"),
              testing::ElementsAre(HasSubstr("op1"), HasSubstr("op2"), HasSubstr("op4")));
}

TEST_F(ChakraReplay, CommSizeIsInputSizePerRank) {
  const std::tuple<int, const char*, int> cases[] = {
      {0, "all_reduce", 1}, {1, "reduce", 1},     {2, "all_gather", 8},
      {5, "broadcast", 1},  {6, "all_to_all", 1}, {7, "reduce_scatter", 1}};
  for (const auto& [comm_type, name, size_mib] : cases) {
    const OpResult expected =
        simulate_dgx_h100_operation(std::format("{{op: {}, size: {} MiB}}", name, size_mib));
    const OpResult actual = replay_traces({{make_collective_node(1, {}, 1 << 20, comm_type)}});
    EXPECT_EQ(get_completion_time_us(actual), get_completion_time_us(expected)) << name;
  }
}

TEST_F(ChakraReplay, SendReceivePairTakesKernelCopyTime) {
  const double copy_us = get_completion_time_us(
      simulate_dgx_h100_operation("{op: copy, from: gpu0, to: gpu1, size: 1 MiB, engine: kernel}"));
  const OpResult op =
      replay_traces({{{1, comp_node, {}, 100}, make_point_to_point_node(2, comm_send_node, 1, {1})},
                     {make_point_to_point_node(1, comm_recv_node, 0), {2, comp_node, {1}, 200}}});
  EXPECT_NEAR(get_completion_time_us(op), 300 + copy_us, 0.01);
  EXPECT_NEAR(get_replay_detail_us(op, "critical_communication"), copy_us, 0.01);
  EXPECT_EQ(op.bytes, 1 << 20);
}

TEST_F(ChakraReplay, DisjointProcessGroupsRunConcurrently) {
  const auto make_trace = [](int process_group) {
    return ChakraTrace{make_collective_node(1, {}, 64 << 20, 0, process_group)};
  };
  const std::vector traces{make_trace(1), make_trace(2), make_trace(1), make_trace(2)};
  const OpResult single_group =
      simulate_dgx_h100_operation("{op: all_reduce, size: 64 MiB, gpus: [gpu0, gpu2]}");
  EXPECT_NEAR(get_completion_time_us(replay_traces(traces, "groups: {1: [0, 2], 2: [1, 3]}")),
              get_completion_time_us(single_group), 0.01);
  EXPECT_THAT(get_replay_error(traces), HasSubstr("unknown process group"));
}

TEST_F(ChakraReplay, ReplicationPreservesPeerRankOffsets) {
  const OpResult op = replay_traces({{make_point_to_point_node(1, comm_send_node, 1),
                                      make_point_to_point_node(2, comm_recv_node, 7)}},
                                    "replicate: true");
  EXPECT_EQ(op.bytes, 8 << 20);
}

TEST_F(ChakraReplay, NodeWithoutDurationUsesRooflineOfDataType) {
  const std::vector<ChakraTrace> traces{
      {{1, comp_node, {}, 0, {{"num_ops", 100'000'000'000'000}}}}};
  // The fp16 throughput of H100 tensor cores is twice their tf32 throughput.
  EXPECT_NEAR(get_completion_time_us(replay_traces(traces, "dtype: tf32")) /
                  get_completion_time_us(replay_traces(traces)),
              2, 0.3);
}

TEST_F(ChakraReplay, InvalidTraceErrorsIdentifyCause) {
  const ChakraTrace compute_only{{1, comp_node, {}, 1}};
  const ChakraTrace all_reduce{make_collective_node(1, {}, 1024)};
  EXPECT_THAT(get_replay_error({{{1, comp_node, {2}}, {2, comp_node, {1}}}}),
              HasSubstr("dependency cycle 1 > 2 > 1"));
  EXPECT_THAT(get_replay_error({{{1, comp_node, {9}}}}), HasSubstr("missing node 9"));
  EXPECT_THAT(get_replay_error({{make_point_to_point_node(1, comm_send_node, 1)}, compute_only}),
              HasSubstr("unmatched send"));
  EXPECT_THAT(get_replay_error({{make_point_to_point_node(1, comm_recv_node, 1)}, compute_only}),
              HasSubstr("unmatched receive"));
  EXPECT_THAT(get_replay_error({all_reduce, {}, all_reduce}), HasSubstr("rank 1 is missing"));
  EXPECT_THAT(get_replay_error({all_reduce, compute_only}),
              HasSubstr("no matching node on rank 1"));
  EXPECT_THAT(get_replay_error({all_reduce, {make_collective_node(1, {}, 2048)}}),
              HasSubstr("`comm_size` 2048, but the matching node 1 of rank 0 has 0 and 1024"));
  EXPECT_THAT(get_replay_error(std::vector(9, compute_only)),
              HasSubstr("rank count (9) exceeds the GPU count (8)"));
  const auto make_recv_then_send = [](int peer_rank) {
    return ChakraTrace{make_point_to_point_node(1, comm_recv_node, peer_rank),
                       make_point_to_point_node(2, comm_send_node, peer_rank, {1})};
  };
  EXPECT_THAT(get_replay_error({make_recv_then_send(1), make_recv_then_send(0)}),
              HasSubstr("form a cycle"));
}

TEST_F(ChakraReplay, RejectsRecordTruncatedAtAnyOffset) {
  const std::string first_record = encode_chakra_trace({{1, comp_node, {}, 5}});
  const std::string contents =
      first_record + encode_chakra_trace({make_collective_node(2, {1}, 1024)});
  for (std::size_t size = 0; size < contents.size(); ++size) {
    if (size == first_record.size()) continue;  // A record boundary yields a valid trace.
    const std::string file = directory.write_file("partial.0.et", contents.substr(0, size));
    EXPECT_THAT(get_input_error([&] { replay_files(file); }), HasSubstr("truncated")) << size;
  }
}

TEST_F(ChakraReplay, ExecutesAllNodesOfSampleTraces) {
  const char* samples = std::getenv("FLITWISE_SAMPLES");
  if (samples == nullptr) GTEST_SKIP() << "FLITWISE_SAMPLES is not set";
  const std::string trace_directory = std::string(samples) + "/chakra-et/";
  const std::tuple<const char*, int, Bytes> cases[] = {
      {"all_gather_4rank_1MiB", 4, 1 << 20},    {"all_reduce_8rank_1MiB", 8, 1 << 20},
      {"all_to_all_4rank_1MiB", 4, 1 << 20},    {"ring_sendrecv_8rank", 8 * 35, 14 << 20},
      {"pytorch_capture", 8 * 3664, 102441032}, {"resnet50_no_metadata_2023", 8 * 215, 102011648}};
  for (const auto& [name, expected_node_count, expected_bytes] : cases) {
    const OpResult op = replay_files(trace_directory + name);
    EXPECT_EQ(get_detail<std::int64_t>(op, "nodes"), expected_node_count) << name;
    EXPECT_EQ(op.bytes, expected_bytes) << name;
  }
  const auto measure_exposed_comm_us = [&](const char* generator) {
    const RunResult run = simulate_yaml(std::format(
        "{{topology: {{generate: {}, size: 8, gpu: p100, protocol: nvlink1}}, fidelity: flow, "
        "workload: [{{op: chakra, path: '{}resnet50_no_metadata_2023'}}]}}",
        generator, trace_directory));
    EXPECT_NEAR(get_replay_detail_us(run.ops[0], "compute"), 1082450, 0.01);
    return get_replay_detail_us(run.ops[0], "exposed_communication");
  };
  EXPECT_GT(measure_exposed_comm_us("star"), measure_exposed_comm_us("full-mesh"));
}

}  // namespace
}  // namespace flitwise
