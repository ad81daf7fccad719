// Parser for the connection matrix that `nvidia-smi topo -m` prints.

#include <algorithm>
#include <array>
#include <format>
#include <iterator>
#include <numeric>
#include <tuple>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/topology/import/device_matrix.hpp"
#include "flitwise/topology/import/parsers.hpp"

namespace flitwise {
namespace {

/// The level of the lowest common ancestor of two devices in the PCIe tree, in ascending order.
/// `unknown` applies to diagonal and NVLink cells, which do not report the PCIe path.
enum class PcieDistance { unknown, single_switch, multiple_switches, same_cpu, different_cpus };

/// Returns nullopt if `cell` is not a valid matrix cell.
std::optional<PcieDistance> parse_pcie_distance(const std::string& cell) {
  if (cell == "x" || parse_prefixed_integer("nv", cell)) return PcieDistance::unknown;
  if (cell == "pix") return PcieDistance::single_switch;
  if (cell == "pxb") return PcieDistance::multiple_switches;
  if (cell == "phb" || cell == "node") return PcieDistance::same_cpu;
  if (cell == "sys" || cell == "soc") return PcieDistance::different_cpus;
  return std::nullopt;
}

bool is_smi_gpu_row(const TokenizedLine& line) {
  return parse_prefixed_integer("gpu", line.tokens.front().text).has_value();
}

/// Selects the matrix rows from `lines` by their cell contents. The header line is not used,
/// because its column names may be concatenated or contain spaces.
std::vector<TokenizedLine> find_smi_rows(const std::vector<TokenizedLine>& lines,
                                         const std::string& file_name) {
  constexpr std::array p2p_status_cells{"ok", "ns", "cns", "gns", "tns"};
  std::vector<TokenizedLine> rows;
  for (const TokenizedLine& line : lines) {
    if (line.tokens.size() < 2) continue;
    const bool is_gpu = is_smi_gpu_row(line);
    if (is_gpu &&
        std::ranges::any_of(p2p_status_cells, [&](auto cell) { return line.has_token(cell); })) {
      throw InputError(line.get_location(file_name),
                       "the table is `nvidia-smi topo -p2p` output, which contains no link data; "
                       "import the output of `nvidia-smi topo -m`");
    }
    const bool starts_with_cell = parse_pcie_distance(line.tokens[1].text).has_value();
    if (is_gpu ? starts_with_cell || line.has_token("x")
               : starts_with_cell && line.has_token("x") && !rows.empty()) {
      rows.push_back(line);
    }
  }
  return rows;
}

/// Returns a lower bound on the GPU count, from the GPU labels in the line preceding `rows` and the
/// highest column that contains an NVLink cell.
std::size_t infer_min_gpu_count(const std::vector<TokenizedLine>& lines,
                                const std::vector<TokenizedLine>& rows) {
  std::size_t gpu_count = 0;
  const auto first_row =
      std::ranges::find(lines, rows.front().line_number, &TokenizedLine::line_number);
  if (first_row != lines.begin()) {
    std::string header;
    for (const ImportToken& token : std::prev(first_row)->tokens) header += token.text;
    header.resize(std::min(header.size(), 16 * max_discovered_devices));
    while (gpu_count <= max_discovered_devices &&
           header.contains(std::format("gpu{}", gpu_count))) {
      ++gpu_count;
    }
  }
  for (const TokenizedLine& row : rows) {
    for (std::size_t i = 1; i < row.tokens.size(); ++i) {
      if (parse_prefixed_integer("nv", row.tokens[i].text)) gpu_count = std::max(gpu_count, i);
    }
  }
  return gpu_count;
}

/// Throws InputError unless `rows` is a single table that has a row for every GPU and an X in each
/// diagonal cell. Returns the GPU count.
std::size_t validate_smi_rows(const std::vector<TokenizedLine>& lines,
                              const std::vector<TokenizedLine>& rows,
                              const std::string& file_name) {
  const std::size_t gpu_count = std::ranges::find_if_not(rows, is_smi_gpu_row) - rows.begin();
  const std::string& first_label = rows.front().tokens.front().text;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].tokens.front().text != first_label) continue;
    throw InputError(rows[i].get_location(file_name),
                     std::format("duplicate row {} starts a second table; import one machine per "
                                 "file",
                                 quote_text(first_label)));
  }
  if (const std::size_t expected_count = infer_min_gpu_count(lines, rows);
      gpu_count < expected_count) {
    throw InputError(rows[gpu_count - 1].get_location(file_name),
                     std::format("the table is truncated: it has rows for {} of {} GPUs; provide "
                                 "the complete output",
                                 gpu_count, expected_count));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].tokens.size() <= i + 1 || rows[i].tokens[i + 1].text == "x") continue;
    throw InputError(rows[i].get_location(file_name),
                     std::format("the diagonal cell is {}, expected X, so a preceding row or cell "
                                 "is missing; provide the complete output",
                                 quote_text(rows[i].tokens[i + 1].text)));
  }
  return gpu_count;
}

/// Adds a warning if `matrix` lacks its NIC rows or trailing cells. The GPU rows alone determine
/// the NVLinks but not the PCIe tree, and such partial input is common, so it is not an error.
void check_matrix_truncation(const DeviceMatrix& matrix, DiscoveredTopology& topology) {
  const std::vector<ImportToken>& first_row = matrix.get_row(0).tokens;
  const bool has_missing_rows = first_row.size() > matrix.size() + 1 &&
                                parse_pcie_distance(first_row[matrix.size() + 1].text);
  const bool has_missing_cells =
      matrix.get_row(topology.gpus.size() - 1).tokens.size() < first_row.size();
  if (!has_missing_rows && !has_missing_cells) return;
  topology.warnings.push_back(std::format(
      "The table appears truncated after line {}, so NICs, PCIe switches or CPUs may be missing or "
      "misplaced. Provide the complete output to import them.",
      matrix.get_row(matrix.size() - 1).line_number));
}

/// Returns the CPU affinity of `row`, such as "0-23,48-71": the first token after the matrix cells.
/// Returns an empty string if it is missing or "N/A".
std::string get_cpu_affinity(const DeviceMatrix& matrix, std::size_t row) {
  const std::vector<ImportToken>& tokens = matrix.get_row(row).tokens;
  const auto affinity =
      std::find_if(tokens.begin() + 1 + matrix.size(), tokens.end(),
                   [](const ImportToken& token) { return !parse_pcie_distance(token.text); });
  return affinity == tokens.end() || affinity->text == "n/a" ? "" : affinity->text;
}

/// Reconstructs the PCIe tree by single-linkage clustering on the pairwise `PcieDistance`.
class PcieTreeBuilder {
 public:
  PcieTreeBuilder(const DeviceMatrix& matrix, DiscoveredTopology& topology)
      : matrix_(matrix), topology_(topology) {
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      for (std::size_t column = 0; column < matrix.size(); ++column) {
        const auto distance = parse_pcie_distance(matrix.get_cell(row, column));
        if (!distance || (matrix.get_cell(row, column) == "x" && row != column)) {
          matrix.throw_cell_error(row, column, "expected NV<count>, PIX, PXB, PHB, NODE or SYS");
        }
        distances_.push_back(*distance);
      }
    }
  }

  void build_tree() {
    RowIndices all_rows(matrix_.size());
    std::ranges::iota(all_rows, 0);
    for (const RowIndices& rows : group_by_cpu(all_rows)) {
      add_subtree(rows, topology_.add_device({.kind = NodeKind::cpu}),
                  PcieDistance::multiple_switches);
    }
  }

 private:
  using RowIndices = std::vector<std::size_t>;

  PcieDistance get_distance(std::size_t row, std::size_t column) const {
    return distances_[row * matrix_.size() + column];
  }

  /// Partitions `rows` into connected components by breadth-first search. Two rows are adjacent if
  /// their distance is known and at most `max_distance`.
  std::vector<RowIndices> find_components(RowIndices rows, PcieDistance max_distance) const {
    std::vector<RowIndices> components;
    while (!rows.empty()) {
      RowIndices component{rows.front()};
      rows.erase(rows.begin());
      for (std::size_t i = 0; i < component.size(); ++i) {
        const auto adjacent_rows = std::ranges::stable_partition(rows, [&](std::size_t row) {
          const PcieDistance distance = get_distance(component[i], row);
          return distance == PcieDistance::unknown || distance > max_distance;
        });
        component.append_range(adjacent_rows);
        rows.erase(adjacent_rows.begin(), adjacent_rows.end());
      }
      std::ranges::sort(component);
      components.push_back(std::move(component));
    }
    return components;
  }

  bool can_share_cpu(const RowIndices& first_group, const RowIndices& second_group) const {
    return get_cpu_affinity(matrix_, first_group.front()) ==
               get_cpu_affinity(matrix_, second_group.front()) &&
           std::ranges::none_of(first_group, [&](std::size_t first) {
             return std::ranges::any_of(second_group, [&](std::size_t second) {
               return get_distance(first, second) == PcieDistance::different_cpus;
             });
           });
  }

  /// Partitions `rows` by CPU. Components at an unknown distance share a CPU, unless their CPU
  /// affinities differ or a SYS cell separates them.
  std::vector<RowIndices> group_by_cpu(const RowIndices& rows) const {
    std::vector<RowIndices> groups;
    for (const RowIndices& component : find_components(rows, PcieDistance::same_cpu)) {
      const auto match = std::ranges::find_if(
          groups, [&](const RowIndices& group) { return can_share_cpu(component, group); });
      (match == groups.end() ? groups.emplace_back() : *match).append_range(component);
    }
    return groups;
  }

  /// Adds the devices in `rows` under the device `parent`. Each component at distance `level` with
  /// several devices gets a PCIe switch, unless `parent` is a switch with only that component.
  void add_subtree(const RowIndices& rows, std::size_t parent, PcieDistance level) {
    const std::vector<RowIndices> components = find_components(rows, level);
    const bool needs_switches = level == PcieDistance::multiple_switches || components.size() > 1;
    for (const RowIndices& component : components) {
      const std::size_t component_parent =
          component.size() > 1 && needs_switches
              ? topology_.add_device({NodeKind::network_switch, parent})
              : parent;
      if (level == PcieDistance::multiple_switches) {
        add_subtree(component, component_parent, PcieDistance::single_switch);
      } else {
        for (const std::size_t row : component) add_endpoint(row, component_parent);
      }
    }
  }

  void add_endpoint(std::size_t row, std::size_t parent) {
    const bool is_gpu = row < topology_.gpus.size();
    const std::size_t device_index =
        topology_.add_device({is_gpu ? NodeKind::gpu : NodeKind::nic, parent});
    if (is_gpu) topology_.gpus[row] = device_index;
  }

  const DeviceMatrix& matrix_;
  DiscoveredTopology& topology_;
  std::vector<PcieDistance> distances_;  ///< Distance matrix in row-major order.
};

void read_nvlink_cells(const DeviceMatrix& matrix, DiscoveredTopology& topology) {
  for (std::size_t row = 0; row < topology.gpus.size(); ++row) {
    for (std::size_t column = row + 1; column < topology.gpus.size(); ++column) {
      const auto count = parse_prefixed_integer("nv", matrix.get_cell(row, column));
      if (!count) continue;
      if (*count < 1 || *count > max_discovered_parallel_links) {
        matrix.throw_cell_error(
            row, column,
            std::format("expected a link count from 1 to {}", max_discovered_parallel_links));
      }
      topology.gpu_links[{row, column}] = *count;
    }
  }
}

/// Returns the values of `inferred_gpu` and `gpu_evidence` for the link counts in `topology`.
std::pair<std::string, std::string> infer_nvidia_gpu(const DiscoveredTopology& topology,
                                                     bool has_grace_cpus) {
  const int max_row_sum = std::ranges::max(topology.count_direct_links_per_gpu());
  int max_pair_links = 0;
  for (const auto& [endpoints, count] : topology.gpu_links) {
    max_pair_links = std::max(max_pair_links, count);
  }

  if (max_row_sum == 0) return {"a100", "the matrix does not identify the model"};
  if (max_pair_links > 12) {
    if (has_grace_cpus) return {"gb200", "18 links and 72-core CPUs match a GB200 tray"};
    return {"h100", "18 links also match h200, and b200, whose links are twice as fast"};
  }
  if (max_pair_links == 12) return {"a100", "12 links match an A100"};
  if (max_pair_links == 6 && max_row_sum > 18)
    return {"v100", "6 links to every GPU match a DGX-2"};
  if (max_pair_links == 6 && max_row_sum > 6) {
    return {"",
            "the GPU model is ambiguous: NV6 matches both directly linked H100s (--gpu h100) and "
            "switched V100s (--gpu v100)"};
  }
  const std::string evidence =
      std::format("{} links per GPU match this model and later models", max_row_sum);
  if (max_row_sum <= 4 && topology.gpus.size() >= 4) return {"p100", evidence};
  if (max_row_sum <= 6) return {"v100", evidence};
  if (max_row_sum <= 12) return {"a100", evidence};
  return {"h100", std::format("NV{} matches an H100 or H800", max_pair_links)};
}

}  // namespace

std::optional<DiscoveredTopology> parse_nvidia_smi(const std::vector<TokenizedLine>& lines,
                                                   const std::string& file_name) {
  std::vector<TokenizedLine> rows = find_smi_rows(lines, file_name);
  if (rows.empty()) return std::nullopt;
  DiscoveredTopology topology{
      .file_name = file_name, .format_name = "nvidia-smi topo -m", .may_be_switched = true};
  topology.gpus.resize(validate_smi_rows(lines, rows, file_name));
  const DeviceMatrix matrix(std::move(rows), file_name);
  PcieTreeBuilder(matrix, topology).build_tree();
  check_matrix_truncation(matrix, topology);
  read_nvlink_cells(matrix, topology);
  const bool has_grace_cpus = get_cpu_affinity(matrix, 0) == "0-71";
  std::tie(topology.inferred_gpu, topology.gpu_evidence) =
      infer_nvidia_gpu(topology, has_grace_cpus);
  if (!topology.gpu_links.empty()) {
    topology.notes.emplace_back(
        "An NV cell omits the PCIe path, so two GPUs share a PCIe switch only where another "
        "device's row shows it. NVLinks to a CPU do not appear in the matrix.");
  }
  return topology;
}

}  // namespace flitwise
