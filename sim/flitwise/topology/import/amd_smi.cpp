// Parser for `rocm-smi --showtopo` and `amd-smi topology`. Both print the same GPU-to-GPU matrices,
// with different titles and device labels.

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/topology/import/device_matrix.hpp"
#include "flitwise/topology/import/parsers.hpp"

namespace flitwise {
namespace {

/// Each physical xGMI hop adds this value to the weight table. The hop-count table is unusable,
/// because it reports 1 for every xGMI pair.
constexpr int weight_per_xgmi_hop = 15;

/// True if `token` is a GPU label such as "gpu3", or a PCI address such as "0000:0c:00.0".
bool is_amd_device_label(const ImportToken& token) {
  return parse_prefixed_integer("gpu", token.text) || std::ranges::count(token.text, ':') == 2;
}

/// Returns the table whose title line contains the token `title_keyword`, or nullopt if none does.
std::optional<DeviceMatrix> find_amd_table(const std::vector<TokenizedLine>& lines,
                                           std::string_view title_keyword,
                                           const std::string& file_name) {
  const auto is_table_start = [&](const TokenizedLine& line, const TokenizedLine& next_line) {
    return line.has_token(title_keyword) &&
           std::ranges::all_of(next_line.tokens, is_amd_device_label);
  };
  const auto title = std::ranges::adjacent_find(lines, is_table_start);
  if (title == lines.end()) return std::nullopt;
  const TokenizedLine& header = title[1];
  const auto rows_end = std::find_if_not(title + 2, lines.end(), [](const TokenizedLine& line) {
    return is_amd_device_label(line.tokens.front());
  });
  if (const auto duplicate = std::adjacent_find(rows_end, lines.end(), is_table_start);
      duplicate != lines.end()) {
    throw InputError(
        duplicate->get_location(file_name),
        std::format("duplicate `{}` table; import one machine per file", title_keyword));
  }
  std::vector<TokenizedLine> rows(title + 2, rows_end);
  if (rows.size() != header.tokens.size()) {
    throw InputError(header.get_location(file_name),
                     std::format("the table has {} rows for {} GPUs, expected one row per GPU; "
                                 "provide the complete, unmodified output",
                                 rows.size(), header.tokens.size()));
  }
  return DeviceMatrix(std::move(rows), file_name);
}

/// Returns the link count for `bandwidth_cell`, which has the form "min-max": the bandwidth of one
/// link, and the aggregate bandwidth of all links between the pair.
int parse_xgmi_link_count(const std::string& bandwidth_cell) {
  const std::size_t separator = bandwidth_cell.find('-');
  const int link_bandwidth =
      parse_prefixed_integer("", bandwidth_cell.substr(0, separator)).value_or(0);
  const int total_bandwidth =
      parse_prefixed_integer("", bandwidth_cell.substr(separator + 1)).value_or(0);
  if (link_bandwidth == 0) return 1;
  return std::clamp(total_bandwidth / link_bandwidth, 1, max_discovered_parallel_links);
}

void read_xgmi_links(const DeviceMatrix& link_types, const std::vector<TokenizedLine>& lines,
                     DiscoveredTopology& topology) {
  const std::string& file_name = topology.file_name;
  const std::size_t gpu_count = link_types.size();
  const auto weights = find_amd_table(lines, "weight", file_name);
  const auto bandwidths = find_amd_table(lines, "bw", file_name).or_else([&] {
    return find_amd_table(lines, "bandwidth", file_name);
  });
  if (!weights || weights->size() != gpu_count || (bandwidths && bandwidths->size() != gpu_count)) {
    throw InputError({file_name},
                     std::format("the output is truncated: the weight table is missing, or a table "
                                 "does not have {} rows; provide the complete output",
                                 gpu_count));
  }
  for (std::size_t row = 0; row < gpu_count; ++row) {
    for (std::size_t column = row + 1; column < gpu_count; ++column) {
      const std::string& link_type = link_types.get_cell(row, column);
      if (link_type == "pcie") continue;
      if (link_type != "xgmi") link_types.throw_cell_error(row, column, "expected XGMI or PCIE");
      const auto weight = parse_prefixed_integer("", weights->get_cell(row, column));
      if (!weight) weights->throw_cell_error(row, column, "expected a non-negative integer");
      if (*weight > weight_per_xgmi_hop) continue;
      topology.gpu_links[{row, column}] =
          bandwidths ? parse_xgmi_link_count(bandwidths->get_cell(row, column)) : 1;
    }
  }
  if (!bandwidths && !topology.gpu_links.empty()) {
    topology.warnings.emplace_back(
        "The output contains no link counts, so each directly connected pair has one link. "
        "Increase `count` for parallel links, such as between the dies of an MI250X.");
  }
}

/// Adds one CPU per NUMA node, and attaches each of `gpu_count` GPUs to the CPU of its NUMA node.
/// The mapping comes from `lines` of the form "GPU[2] : (Topology) Numa Node: 1".
void add_gpus_by_numa_node(const std::vector<TokenizedLine>& lines, std::size_t gpu_count,
                           DiscoveredTopology& topology) {
  std::map<std::string, std::string> numa_node_by_gpu;
  for (const TokenizedLine& line : lines) {
    if (line.has_token("numa") && line.has_token("node:")) {
      numa_node_by_gpu[line.tokens.front().text] = line.tokens.back().text;
    }
  }
  if (!numa_node_by_gpu.empty() && numa_node_by_gpu.size() < gpu_count) {
    throw InputError(lines.back().get_location(topology.file_name),
                     std::format("the output is truncated: it lists the NUMA node for {} of {} "
                                 "GPUs; provide the complete output",
                                 numa_node_by_gpu.size(), gpu_count));
  }
  std::map<std::string, std::size_t> cpu_by_numa_node;
  for (std::size_t gpu = 0; gpu < gpu_count; ++gpu) {
    const auto [cpu, is_new] =
        cpu_by_numa_node.try_emplace(numa_node_by_gpu[std::format("gpu[{}]", gpu)]);
    if (is_new) cpu->second = topology.add_device({.kind = NodeKind::cpu});
    topology.gpus.push_back(topology.add_device({NodeKind::gpu, cpu->second}));
  }
  topology.notes.emplace_back(
      "The output omits the PCIe tree: each GPU has a dedicated link to the CPU of its NUMA node, "
      "or to a single CPU if no NUMA node is listed.");
}

}  // namespace

std::optional<DiscoveredTopology> parse_amd_smi(const std::vector<TokenizedLine>& lines,
                                                const std::string& file_name) {
  const auto link_types = find_amd_table(lines, "type", file_name);
  if (!link_types) {
    if (!find_amd_table(lines, "weight", file_name) &&
        !find_amd_table(lines, "access", file_name)) {
      return std::nullopt;
    }
    throw InputError({file_name},
                     "the output is truncated before the link type table; provide the complete "
                     "output");
  }
  const bool is_rocm_smi = link_types->get_label(0).starts_with("gpu");
  DiscoveredTopology topology{
      .file_name = file_name,
      .format_name = is_rocm_smi ? "rocm-smi --showtopo" : "amd-smi topology"};
  read_xgmi_links(*link_types, lines, topology);
  add_gpus_by_numa_node(lines, link_types->size(), topology);

  const bool is_full_mesh = topology.is_full_mesh();
  topology.inferred_gpu = is_full_mesh ? "mi300x" : "mi250x";
  topology.gpu_evidence = is_full_mesh
                              ? "a full mesh also matches mi350x and mi355x, with faster links"
                              : "the output does not specify the model";
  return topology;
}

}  // namespace flitwise
