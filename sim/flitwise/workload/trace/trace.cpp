#include "flitwise/workload/trace/trace.hpp"

#include <protozero/pbf_reader.hpp>

#include <chrono>
#include <format>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/workload/trace/record_reader.hpp"

namespace flitwise::chakra {
namespace {

using protozero::pbf_reader;
using WireType = protozero::pbf_wire_type;

constexpr std::size_t max_node_name_length = 120;
constexpr std::size_t max_nodes_per_rank = 2'000'000;
constexpr std::size_t max_dependencies_per_rank = 20'000'000;
constexpr std::uint64_t max_node_duration_us = 86'400'000'000;

/// An invalid record. `read_trace` adds the file name and the record number to the message.
struct RecordError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// protozero checks wire types only by assertion, so untrusted input needs an explicit check.
pbf_reader& require_wire_type(pbf_reader& field, WireType type) {
  if (field.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception{};
  return field;
}

std::uint64_t read_varint(pbf_reader& field) {
  return require_wire_type(field, WireType::varint).get_uint64();
}

protozero::data_view read_bytes(pbf_reader& field) {
  return require_wire_type(field, WireType::length_delimited).get_view();
}

/// Accepts both the packed and the unpacked encoding of a repeated field.
template <typename List>
void append_varints(pbf_reader& field, List& list) {
  if (field.wire_type() == WireType::varint) return list.push_back(field.get_uint64());
  for (const std::uint64_t value :
       require_wire_type(field, WireType::length_delimited).get_packed_uint64()) {
    list.push_back(value);
  }
}

/// A decoded `AttributeProto`.
struct NodeAttribute {
  std::string name;
  std::optional<std::int64_t> integer;
  std::optional<double> real;
  std::optional<std::string> text;
  std::vector<bool> booleans;

  std::int64_t get_integer() const {
    if (!integer) throw RecordError(std::format("attribute `{}` must be an integer", name));
    return *integer;
  }
  double get_nonnegative_number() const {
    constexpr double limit = 1e24;
    const double value = real ? *real : static_cast<double>(get_integer());
    if (value >= 0 && value < limit) return value;
    throw RecordError(
        std::format("attribute `{}` ({}) must be at least 0 and less than {}", name, value, limit));
  }
};

/// The case labels are the field numbers of `AttributeProto` in Chakra's et_def.proto.
NodeAttribute read_node_attribute(pbf_reader field) {
  using enum WireType;
  NodeAttribute attribute;
  // clang-format off
  while (field.next()) {
    switch (field.tag()) {
      case 1: attribute.name = std::string(read_bytes(field)); break;
      case 3: attribute.real = require_wire_type(field, fixed64).get_double(); break;
      case 5: attribute.real = require_wire_type(field, fixed32).get_float(); break;
      case 7: case 9: case 11: case 13: case 27: attribute.integer = read_varint(field); break;
      case 15: case 17: attribute.integer = require_wire_type(field, varint).get_sint64(); break;
      case 19: attribute.integer = require_wire_type(field, fixed32).get_fixed32(); break;
      case 23: attribute.integer = require_wire_type(field, fixed32).get_sfixed32(); break;
      case 21: case 25: attribute.integer = require_wire_type(field, fixed64).get_sfixed64(); break;
      case 29: case 31: attribute.text = std::string(read_bytes(field)); break;
      case 28:
        for (pbf_reader list(read_bytes(field)); list.next(1);) {
          append_varints(list, attribute.booleans);
        }
        break;
      default: field.skip();
    }
  }
  // clang-format on
  return attribute;
}

void apply_attribute(NodeAttribute attribute, TraceNode& node) {
  const std::string_view name = attribute.name;
  if (name == "is_cpu_op") node.is_cpu_op = attribute.get_integer() != 0;
  if (name == "tid") node.thread_id = attribute.integer.value_or(0);
  if (name == "num_ops") node.operation_count = attribute.get_nonnegative_number();
  if (name == "tensor_size") node.tensor_bytes = attribute.get_nonnegative_number();
  if (name == "comm_type") node.comm_type = attribute.get_integer();
  if (name == "comm_size") node.comm_size = attribute.get_integer();
  if (name == "comm_src") node.comm_src = attribute.get_integer();
  if (name == "comm_dst") node.comm_dst = attribute.get_integer();
  if (name == "comm_tag") node.comm_tag = attribute.get_integer();
  if (name == "involved_dim") node.involved_dimensions = std::move(attribute.booleans);
  if (name == "pg_name") {
    node.process_group_name =
        attribute.text ? *attribute.text : std::to_string(attribute.get_integer());
  }
}

NodeType convert_to_node_type(std::uint64_t value) {
  constexpr std::uint64_t max_value = std::to_underlying(NodeType::comm_collective);
  if (value > max_value) {
    throw RecordError(std::format("the node's `type` ({}) must be from 0 to {}", value, max_value));
  }
  return static_cast<NodeType>(value);
}

Time convert_to_node_duration(std::uint64_t duration_us) {
  if (duration_us > max_node_duration_us) {
    throw RecordError(std::format("`duration_micros` ({}) exceeds the limit of {} (24 hours)",
                                  duration_us, max_node_duration_us));
  }
  return std::chrono::microseconds{duration_us};
}

/// The case labels are the field numbers of `Node` in Chakra's et_def.proto.
void read_trace_node(pbf_reader field, Trace& trace) {
  TraceNode& node = trace.nodes.emplace_back();
  protozero::data_view inputs;
  // clang-format off
  while (field.next()) {
    switch (field.tag()) {
      case 1: node.id = read_varint(field); break;
      case 2: node.name = std::string(read_bytes(field)).substr(0, max_node_name_length); break;
      case 3: node.type = convert_to_node_type(read_varint(field)); break;
      case 4: append_varints(field, node.control_dependencies); break;
      case 5: append_varints(field, node.data_dependencies); break;
      case 7: node.duration = convert_to_node_duration(read_varint(field)); break;
      case 8: inputs = read_bytes(field); break;
      case 10: apply_attribute(read_node_attribute(pbf_reader(read_bytes(field))), node); break;
      default: field.skip();
    }
  }
  // clang-format on
  if (node.type != NodeType::metadata && !node.name.starts_with("## process_group:init")) return;
  for (pbf_reader values(inputs); values.next(1);) {
    std::string text(read_bytes(values));
    if (text.contains("pg_name")) trace.process_group_records.push_back(std::move(text));
  }
}

/// The first record may be a `GlobalMetadata` message. Its only fields, the version (1) and the
/// attributes (2), are length-delimited, whereas a node's id and type are varints.
bool is_global_metadata(pbf_reader field) {
  for (; field.next(); field.skip()) {
    if (field.tag() > 2 || field.wire_type() != WireType::length_delimited) return false;
  }
  return true;
}

void read_trace_records(RecordReader& reader, Trace& trace) {
  std::size_t dependency_count = 0;
  for (bool is_first = true; const auto record = reader.read_record(); is_first = false) {
    const pbf_reader message(record->data(), record->size());
    if (is_first && is_global_metadata(message)) continue;
    if (record->empty() && !trace.nodes.empty()) {
      throw RecordError("the record length is 0; check the file for corruption");
    }
    read_trace_node(message, trace);
    const TraceNode& node = trace.nodes.back();
    dependency_count += node.control_dependencies.size() + node.data_dependencies.size();
    if (trace.nodes.size() > max_nodes_per_rank || dependency_count > max_dependencies_per_rank) {
      throw RecordError(std::format(
          "the trace exceeds the limit of {} nodes or {} dependencies; capture fewer iterations",
          max_nodes_per_rank, max_dependencies_per_rank));
    }
  }
}

}  // namespace

std::string Trace::format_node_label(std::size_t node_index) const {
  return std::format("node {} ({})", nodes[node_index].id, quote_text(nodes[node_index].name));
}

void Trace::throw_node_error(std::size_t node_index, const std::string& message) const {
  throw InputError({file_name}, format_node_label(node_index) + " " + message);
}

Trace read_trace(const std::filesystem::path& file) {
  Trace trace{.file_name = file.string()};
  RecordReader reader(file);
  try {
    read_trace_records(reader, trace);
  } catch (const RecordError& error) {
    reader.throw_record_error(error.what());
  } catch (const protozero::exception&) {
    reader.throw_record_error(
        "not a valid Chakra node message; convert PyTorch JSON traces with chakra_converter first");
  }
  if (trace.nodes.empty()) {
    throw InputError({trace.file_name}, "the trace has no nodes; check whether it is truncated");
  }
  return trace;
}

}  // namespace flitwise::chakra
