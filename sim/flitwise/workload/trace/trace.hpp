#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise::chakra {

/// The enumerator values are those of `NodeType` in Chakra's et_def.proto.
enum class NodeType : std::uint8_t {
  invalid,
  metadata,
  mem_load,
  mem_store,
  compute,
  comm_send,
  comm_recv,
  comm_collective
};

/// The enumerator values are those of `CollectiveCommType` in Chakra's et_def.proto.
enum class CommType : std::uint8_t {
  all_reduce,
  reduce,
  all_gather,
  gather,
  scatter,
  broadcast,
  all_to_all,
  reduce_scatter,
  reduce_scatter_block,
  barrier
};

/// One node of a Chakra execution trace, with the fields and attributes that a replay uses.
struct TraceNode {
  std::uint64_t id = 0;
  std::string name;
  NodeType type = NodeType::invalid;
  bool is_cpu_op = false;
  Time duration{};
  std::vector<std::uint64_t> control_dependencies;
  std::vector<std::uint64_t> data_dependencies;
  std::int64_t thread_id = 0;
  double operation_count = 0;
  double tensor_bytes = 0;

  std::optional<std::int64_t> comm_type;
  std::optional<Bytes> comm_size;
  std::optional<std::int64_t> comm_src;
  std::optional<std::int64_t> comm_dst;
  std::int64_t comm_tag = 0;
  std::string process_group_name;
  std::vector<bool> involved_dimensions;

  /// A communication node with `is_cpu_op` records only the API call; a GPU node moves the data.
  bool is_communication() const { return type >= NodeType::comm_send && !is_cpu_op; }
};

/// The execution trace of one rank.
struct Trace {
  std::string file_name;
  std::vector<TraceNode> nodes;
  /// The `inputs.values` strings of the nodes that declare process groups.
  std::vector<std::string> process_group_records;

  /// Formats a node's id and name, such as `node 7 ("all_reduce")`.
  std::string format_node_label(std::size_t node_index) const;
  /// Throws InputError with the file name, the node's label and `message`.
  [[noreturn]] void throw_node_error(std::size_t node_index, const std::string& message) const;
};

/// Reads a plain or gzip-compressed trace. Throws InputError if `file` is truncated, is not a
/// Chakra trace or exceeds a size limit.
Trace read_trace(const std::filesystem::path& file);

}  // namespace flitwise::chakra
