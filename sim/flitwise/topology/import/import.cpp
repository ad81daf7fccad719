// Detects the input format, then resolves the two properties that a parser may leave ambiguous: the
// GPU model, and whether the GPU links are direct or switched.

#include "flitwise/topology/import/import.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <ranges>
#include <utility>

#include "flitwise/config/catalog.hpp"
#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/topology/import/gpu_families.hpp"
#include "flitwise/topology/import/parsers.hpp"
#include "flitwise/topology/import/topology_writer.hpp"

namespace flitwise {
namespace {

std::string_view describe_unsupported_input(std::string_view text) {
  if (trim_whitespace(text).empty()) return "is empty";
  if (text.contains('\0')) return "is binary or UTF-16, not UTF-8 text";
  if (text.contains("<algo")) return "is an MSCCL schedule, not a topology";
  if (text.contains("busbw")) return "is an nccl-tests log, not a topology";
  if (trim_whitespace(text).starts_with('<')) return "is XML without a <system> element";
  return "contains no topology table rows, so it is truncated or in an unsupported format";
}

DiscoveredTopology parse_import_text(std::string_view text, const std::string& file_name) {
  if (auto topology = parse_nccl_xml(text, file_name)) return *std::move(topology);
  const std::vector<TokenizedLine> lines = tokenize_tool_output(text);
  for (const auto parse_tables : {parse_amd_smi, parse_nvidia_smi}) {
    if (auto topology = parse_tables(lines, file_name)) {
      infer_gpu_from_product_name(lines, *topology);
      return *std::move(topology);
    }
  }
  throw InputError({file_name},
                   std::format("{}; supported inputs are the output of `nvidia-smi topo -m`, "
                               "`rocm-smi --showtopo` or `amd-smi topology`, and NCCL or RCCL XML",
                               describe_unsupported_input(text)));
}

struct SelectedGpuModel {
  Value reference;
  const GpuFamily* family = nullptr;
};

SelectedGpuModel select_inferred_gpu(DiscoveredTopology& topology) {
  if (topology.inferred_gpu.empty()) {
    throw InputError({topology.file_name},
                     topology.gpu_evidence + "; specify the model with --gpu");
  }
  if (topology.is_gpu_certain) {
    topology.notes.push_back(
        std::format("The GPU model is {}, from {}.", topology.inferred_gpu, topology.gpu_evidence));
  } else {
    topology.warnings.push_back(
        std::format("The GPU model is assumed to be {}: {}. The model determines the link rates, "
                    "so specify it with --gpu.",
                    topology.inferred_gpu, topology.gpu_evidence));
  }
  return {Value::of_text(topology.inferred_gpu), find_gpu_family(topology.inferred_gpu)};
}

SelectedGpuModel select_requested_gpu(const Value& gpu_option, DiscoveredTopology& topology) {
  const auto name = resolve_reference(CatalogKind::gpu, gpu_option).find("name");
  const GpuFamily* family = name ? find_gpu_family(name->text()) : nullptr;
  if (family == nullptr) family = find_gpu_family(topology.inferred_gpu);
  if (family == nullptr) {
    gpu_option.fail(topology.gpu_evidence +
                    "; extend the matching built-in model without changing its `name`");
  }
  topology.notes.push_back(
      std::format("The GPU model is from --gpu, and has the links of {}.", family->gpu));
  // A file path is made absolute, because the generated YAML may be saved in any directory.
  const bool is_file = gpu_option.is_scalar() && !is_built_in(CatalogKind::gpu, gpu_option.text());
  return {is_file ? Value::of_text(std::filesystem::absolute(gpu_option.file_path())) : gpu_option,
          family};
}

/// Replaces `topology.switch_links` with an even distribution of each GPU's `link_counts` entry
/// over `family.switch_count` switches. The remainder goes to the middle switches: 18 links over 4
/// switches are 4, 5, 5, 4.
void distribute_switch_links(const std::vector<int>& link_counts, const GpuFamily& family,
                             DiscoveredTopology& topology) {
  topology.switch_links.clear();
  for (const auto [gpu, link_count] : std::views::enumerate(link_counts)) {
    const int remainder = link_count % family.switch_count;
    const int first_extra_index = (family.switch_count - remainder) / 2;
    for (int switch_index = 0; switch_index < family.switch_count; ++switch_index) {
      const bool has_extra_link =
          switch_index >= first_extra_index && switch_index < first_extra_index + remainder;
      const int count = link_count / family.switch_count + int{has_extra_link};
      if (count > 0) topology.switch_links[{gpu, switch_index}] = count;
    }
  }
  topology.notes.push_back(
      std::format("The file does not specify the switch wiring. {} are assumed, the default for "
                  "{}, and each GPU's links are distributed evenly across the switches.",
                  family.switch_count, family.gpu));
}

/// Returns each GPU's link count, assuming a switched fabric, in which the entry of `gpu_links` for
/// a pair is the minimum of the two GPUs' link counts. Returns nullopt if `gpu_links` contradicts
/// that assumption.
std::optional<std::vector<int>> infer_switched_link_counts(const DiscoveredTopology& topology) {
  std::vector<int> link_counts(topology.gpus.size());
  for (const auto& [endpoints, count] : topology.gpu_links) {
    for (const std::size_t gpu : {endpoints.first, endpoints.second}) {
      link_counts[gpu] = std::max(link_counts[gpu], count);
    }
  }
  for (const auto& [endpoints, count] : topology.gpu_links) {
    if (count != std::min(link_counts[endpoints.first], link_counts[endpoints.second])) {
      return std::nullopt;
    }
  }
  const std::size_t linked_gpu_count = link_counts.size() - std::ranges::count(link_counts, 0);
  if (topology.gpu_links.size() != linked_gpu_count * (linked_gpu_count - 1) / 2) {
    return std::nullopt;
  }
  return link_counts;
}

/// Classifies `topology.gpu_links` as direct or switched, and converts switched links to
/// `switch_links`. Without `wiring_option`, links are switched if a GPU has more links than ports.
void resolve_link_layout(const SelectedGpuModel& gpu, const std::optional<Value>& wiring_option,
                         DiscoveredTopology& topology) {
  if (wiring_option && !topology.may_be_switched) {
    wiring_option->fail(std::format(
        "applies only to `nvidia-smi topo -m` output, but the input is {}; omit --wiring",
        topology.format_name));
  }
  if (topology.is_switch_layout_unknown) {
    distribute_switch_links(topology.count_switch_links_per_gpu(), *gpu.family, topology);
  }
  if (!topology.may_be_switched || topology.gpu_links.empty()) return;

  const int port_limit = read_port_limit(CatalogKind::gpu, gpu.reference);
  const int max_row_sum = std::ranges::max(topology.count_direct_links_per_gpu());
  const bool is_switched =
      wiring_option ? wiring_option->choice<bool>({{"direct", false}, {"switched", true}})
                    : max_row_sum > port_limit;
  const std::string reason = wiring_option
                                 ? "specified by --wiring"
                                 : std::format("a row sums to {} links, and the GPU has {} ports",
                                               max_row_sum, port_limit);
  topology.notes.push_back(std::format("The NVLinks are classified as {}: {}.",
                                       is_switched ? "switched" : "direct", reason));
  if (!is_switched) return;
  const auto link_counts = infer_switched_link_counts(topology);
  if (!link_counts) {
    throw InputError({topology.file_name},
                     std::format("the NVLinks are classified as switched ({}), but the per-pair "
                                 "link counts are inconsistent with a switched fabric; check "
                                 "--gpu, or pass --wiring direct",
                                 reason));
  }
  topology.gpu_links.clear();
  distribute_switch_links(*link_counts, *gpu.family, topology);
}

int count_required_gpu_ports(const DiscoveredTopology& topology) {
  std::vector<int> port_counts = topology.count_direct_links_per_gpu();
  for (const auto& [endpoints, count] : topology.switch_links) {
    port_counts[endpoints.first] += count;
  }
  for (const auto& [gpu, count] : topology.cpu_links) port_counts[gpu] += count;
  return std::ranges::max(port_counts);
}

/// Formats `text` as a bulleted YAML comment, word-wrapped to 100 columns.
std::string format_yaml_comment(std::string_view text) {
  constexpr std::size_t text_width = 96;
  std::string comment;
  for (const char* prefix = "# - "; !text.empty(); prefix = "#   ") {
    const std::size_t line_length =
        text.size() <= text_width ? text.size() : std::min(text.rfind(' ', text_width), text_width);
    comment += std::format("{}{}\n", prefix, text.substr(0, line_length));
    text = trim_whitespace(text.substr(line_length));
  }
  return comment;
}

}  // namespace

ImportedTopology import_topology(std::string_view text, const std::string& file_name,
                                 const ImportOptions& options) {
  DiscoveredTopology topology = parse_import_text(text, file_name);
  const SelectedGpuModel gpu =
      options.gpu ? select_requested_gpu(*options.gpu, topology) : select_inferred_gpu(topology);
  resolve_link_layout(gpu, options.wiring, topology);
  const int required_port_count = count_required_gpu_ports(topology);
  if (const int port_limit = read_port_limit(CatalogKind::gpu, gpu.reference);
      options.gpu && !options.wiring && required_port_count > port_limit) {
    options.gpu->fail(
        std::format("the GPU model has {} ports, but a GPU in the file has {} links; specify a "
                    "model with enough ports",
                    port_limit, required_port_count));
  }
  topology.notes.push_back(
      std::format("The CPU and NIC models are placeholders. Each distinct NUMA node in the file is "
                  "a CPU, and PCIe links with no specified rate default to generation {}, x16.",
                  gpu.family->pcie_generation));

  std::string yaml =
      std::format("# Imported from {}, with these assumptions:\n", topology.format_name);
  for (const std::string& warning : topology.warnings) yaml += format_yaml_comment(warning);
  for (const std::string& note : topology.notes) yaml += format_yaml_comment(note);
  const Value gpu_reference =
      ensure_port_count(CatalogKind::gpu, gpu.reference, required_port_count);
  yaml += Value::of_map(make_topology_entries(topology, *gpu.family, gpu_reference)).to_yaml();
  return {std::move(yaml), std::move(topology.warnings)};
}

}  // namespace flitwise
