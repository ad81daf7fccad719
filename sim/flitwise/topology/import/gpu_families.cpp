#include "flitwise/topology/import/gpu_families.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <span>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

constexpr GpuFamily gpu_families[] = {
    {"p100", "nvlink1", "generic", 1, 3, "xeon-broadwell", "qpi", "connectx4"},
    {"v100", "nvlink2", "nvswitch1", 6, 3, "xeon-skylake", "upi", "connectx4"},
    {"a100", "nvlink3", "nvswitch2", 6, 4, "epyc-rome", "infinity-socket", "connectx6"},
    {"h100", "nvlink4", "nvswitch3", 4, 5, "xeon-sapphire-rapids", "upi", "connectx7"},
    {"h200", "nvlink4", "nvswitch3", 4, 5, "xeon-sapphire-rapids", "upi", "connectx7"},
    {"b200", "nvlink5", "nvswitch4", 2, 5, "xeon-sapphire-rapids", "upi", "connectx7"},
    {"gb200", "nvlink5", "nvswitch4", 18, 5, "grace", "upi", "connectx7", "nvlink-c2c", 10},
    {"mi250x", "xgmi2", "generic", 1, 4, "epyc-rome", "infinity-socket", "connectx6"},
    {"mi300x", "xgmi3", "generic", 1, 5, "epyc-genoa", "infinity-socket", "connectx7"},
    {"mi350x", "xgmi4", "generic", 1, 5, "epyc-genoa", "infinity-socket", "connectx7"},
    {"mi355x", "xgmi4", "generic", 1, 5, "epyc-genoa", "infinity-socket", "connectx7"}};

/// Maps identifiers that start with `prefix` to the built-in model `gpu`. The first match in a
/// table of rules applies.
struct GpuPrefixRule {
  std::string_view prefix;
  std::string_view gpu;
};

constexpr GpuPrefixRule pci_device_id_rules[] = {
    {"0x15f", "p100"},    {"0x1db", "v100"},    {"0x20b", "a100"},    {"0x2335", "h200"},
    {"0x233b", "h200"},   {"0x233", "h100"},    {"0x2901", "b200"},   {"0x2941", "gb200"},
    {"0x7408", "mi250x"}, {"0x740c", "mi250x"}, {"0x74a1", "mi300x"}, {"0x75a0", "mi350x"},
    {"0x75a3", "mi355x"}};
constexpr GpuPrefixRule nvidia_architecture_rules[] = {
    {"6", "p100"}, {"7", "v100"}, {"8", "a100"}, {"9", "h100"}, {"1", "b200"}};
constexpr GpuPrefixRule amd_architecture_rules[] = {
    {"90", "mi250x"}, {"91", "mi250x"}, {"94", "mi300x"}, {"95", "mi350x"}};

/// Returns the model of the first of `rules` that matches `identifier`, or an empty string.
std::string_view find_gpu_by_prefix(std::string_view identifier,
                                    std::span<const GpuPrefixRule> rules) {
  const auto match = std::ranges::find_if(
      rules, [&](const GpuPrefixRule& rule) { return identifier.starts_with(rule.prefix); });
  return match == rules.end() ? "" : match->gpu;
}

}  // namespace

const GpuFamily* find_gpu_family(std::string_view gpu_name) {
  const auto* family = std::ranges::find(gpu_families, gpu_name, &GpuFamily::gpu);
  return family == std::end(gpu_families) ? nullptr : family;
}

void infer_gpu_from_attributes(const GpuXmlAttributes& attributes, DiscoveredTopology& topology) {
  topology.inferred_gpu = find_gpu_by_prefix(attributes.pci_device_id, pci_device_id_rules);
  topology.is_gpu_certain = !topology.inferred_gpu.empty();
  topology.gpu_evidence = "PCI device " + quote_text(attributes.pci_device_id);
  if (topology.is_gpu_certain) return;

  std::string_view architecture = attributes.architecture;
  if (architecture.starts_with("gfx")) architecture.remove_prefix(3);
  topology.inferred_gpu = attributes.is_amd
                              ? find_gpu_by_prefix(architecture, amd_architecture_rules)
                              : find_gpu_by_prefix(architecture, nvidia_architecture_rules);
  topology.gpu_evidence =
      "it is the closest built-in match for architecture " + quote_text(attributes.architecture);
  if (!topology.inferred_gpu.empty()) return;

  const bool has_pcie5 = attributes.pcie_generation >= 5;
  topology.inferred_gpu =
      attributes.is_amd ? (has_pcie5 ? "mi300x" : "mi250x") : (has_pcie5 ? "h100" : "a100");
  topology.gpu_evidence = "the file does not specify the model";
}

void infer_gpu_from_product_name(const std::vector<TokenizedLine>& lines,
                                 DiscoveredTopology& topology) {
  for (const TokenizedLine& line : lines) {
    for (const auto& [brand, product] : std::views::pairwise(line.tokens)) {
      if (brand.text != "nvidia" && brand.text != "tesla" && brand.text != "instinct") continue;
      const GpuFamily* family =
          find_gpu_family(product.text.substr(0, product.text.find_first_of("-/,")));
      if (family == nullptr) continue;
      topology.inferred_gpu = family->gpu;
      topology.is_gpu_certain = true;
      topology.gpu_evidence = "the product name on line " + std::to_string(line.line_number);
      return;
    }
  }
}

}  // namespace flitwise
