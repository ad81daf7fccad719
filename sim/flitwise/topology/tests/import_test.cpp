#include "flitwise/topology/import/import.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/files.hpp"
#include "flitwise/topology/machine.hpp"
#include "support/input_errors.hpp"

namespace flitwise {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Topology import_and_read_topology(const std::string& text, const ImportOptions& options = {}) {
  return read_topology(Value::parse(import_topology(text, "in", options).yaml));
}

ImportOptions make_gpu_options(const char* gpu) { return {.gpu = Value::of_text(gpu)}; }

std::string get_import_error(const std::string& text, const ImportOptions& options = {}) {
  return get_input_error([&] { import_topology(text, "in", options); });
}

/// Formats the GPU-to-GPU link counts as "0-1x2 0-2x1 ": the two GPU indices, then the count.
std::string format_direct_links(const Topology& topology) {
  std::map<std::pair<NodeId, NodeId>, int> link_counts;
  for (const Link& link : topology.links) {
    const auto endpoints = std::minmax(link.ends[0], link.ends[1]);
    if (endpoints.second < topology.gpus.size()) ++link_counts[endpoints];
  }
  std::string text;
  for (const auto& [endpoints, count] : link_counts) {
    text += std::format("{}-{}x{} ", endpoints.first, endpoints.second, count);
  }
  return text;
}

/// Returns the link count from `node_name` to each neighbour whose name starts with `prefix`.
std::map<std::string, int> count_links_by_neighbour(const Topology& topology,
                                                    const std::string& node_name,
                                                    const std::string& prefix) {
  std::map<std::string, int> link_counts;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const std::string& source = topology.nodes[topology.get_source(channel)].name;
    const std::string& target = topology.nodes[topology.get_target(channel)].name;
    if (source == node_name && target.starts_with(prefix)) ++link_counts[target];
  }
  return link_counts;
}

/// Returns the link count from gpu0 to each NVSwitch, in the order of the switch names.
std::vector<int> count_links_per_nvswitch(const Topology& topology) {
  return count_links_by_neighbour(topology, "gpu0", "nvswitch") | std::views::values |
         std::ranges::to<std::vector>();
}

/// Returns the neighbour of `node_name` that starts with `prefix`, or "" unless exactly one does.
std::string find_unique_neighbour(const Topology& topology, const std::string& node_name,
                                  const std::string& prefix) {
  const auto neighbours = count_links_by_neighbour(topology, node_name, prefix);
  return neighbours.size() == 1 ? neighbours.begin()->first : "";
}

std::string make_smi_matrix(int gpu_count, const std::function<std::string(int, int)>& get_cell) {
  std::string text;
  for (int column = 0; column < gpu_count; ++column) text += std::format("\tGPU{}", column);
  text += "\tCPU Affinity\n";
  for (int row = 0; row < gpu_count; ++row) {
    text += std::format("GPU{}", row);
    for (int column = 0; column < gpu_count; ++column) {
      text += "\t" + (row == column ? " X " : get_cell(row, column));
    }
    text += "\t0-31\n";
  }
  return text;
}

std::string make_uniform_smi_matrix(int gpu_count, const std::string& cell) {
  return make_smi_matrix(gpu_count, [&](int, int) { return cell; });
}

constexpr const char* smi_matrix_with_nic =
    "     GPU0 GPU1 GPU2 GPU3 NIC0 CPU Affinity\n"
    "GPU0  X   NV2  PXB  SYS  PIX  0-9\n"
    "GPU1 NV2   X   PXB  SYS  PIX  0-9\n"
    "GPU2 PXB  PXB   X   NV1  PXB  0-9\n"
    "GPU3 SYS  SYS  NV1   X   SYS  10-19\n"
    "NIC0 PIX  PIX  PXB  SYS   X\n";

TEST(ImportSmi, ReconstructsNvlinksAndPcieTree) {
  const Topology topology = import_and_read_topology(smi_matrix_with_nic, make_gpu_options("v100"));
  EXPECT_EQ(format_direct_links(topology), "0-1x2 2-3x1 ");
  EXPECT_EQ(find_unique_neighbour(topology, "gpu0", "pcie"), "pcie1");
  EXPECT_EQ(find_unique_neighbour(topology, "gpu1", "pcie"), "pcie1");
  EXPECT_EQ(find_unique_neighbour(topology, "gpu2", "pcie"), "pcie0");
  EXPECT_EQ(find_unique_neighbour(topology, "pcie0", "cpu"), "cpu0");
  EXPECT_EQ(find_unique_neighbour(topology, "gpu3", "cpu"), "cpu1");
}

TEST(ImportSmi, IgnoresTerminalMarkdownAndLauncherFormatting) {
  const std::string expected_yaml = import_topology("GPU0 X NV2\nGPU1 NV2 X", "in").yaml;
  for (const char* formatted_input :
       {"\xEF\xBB\xBF$ nvidia-smi topo -m\r\n\x1b[4mGPU0GPU1\x1b[0m\r\nGPU0\t X "
        "\tNV2\r\n\r\nGPU1\tNV2\t X ",
        "| | GPU0 | GPU1 |\n|-|-|-|\n| GPU0 | X | NV2 |\n| GPU1 | NV2 | X |",
        "node7: GPU0 GPU1\nnode7: GPU0 X NV2\nnode7: GPU1 NV2 X",
        "> gpu0\xC2\xA0x nv2\n> gpu1 nv2 x\n\nLegend:\n X = Self\n SYS = Connection"}) {
    EXPECT_EQ(import_topology(formatted_input, "in").yaml, expected_yaml) << formatted_input;
  }
}

TEST(ImportSmi, RowSumAbovePortCountImpliesSwitches) {
  EXPECT_EQ(count_links_per_nvswitch(import_and_read_topology(make_uniform_smi_matrix(8, "NV18"))),
            (std::vector{4, 5, 5, 4}));
  EXPECT_EQ(count_links_per_nvswitch(import_and_read_topology(make_uniform_smi_matrix(8, "NV8"))),
            (std::vector{2, 2, 2, 2}));
  EXPECT_EQ(count_links_per_nvswitch(import_and_read_topology(make_uniform_smi_matrix(16, "NV6"))),
            std::vector(6, 1));
  EXPECT_THAT(format_direct_links(import_and_read_topology(make_uniform_smi_matrix(4, "NV4"))),
              HasSubstr("2-3x4"));
  const auto get_degraded_cell = [](int row, int column) {
    return row * column == 0 ? "NV10" : "NV12";
  };
  EXPECT_EQ(
      count_links_per_nvswitch(import_and_read_topology(make_smi_matrix(8, get_degraded_cell))),
      (std::vector{1, 2, 2, 2, 2, 1}));
  const ImportOptions switched_options{.wiring = Value::of_text("switched")};
  EXPECT_EQ(count_links_per_nvswitch(
                import_and_read_topology(make_uniform_smi_matrix(2, "NV12"), switched_options)),
            std::vector(6, 2));
}

TEST(ImportSmi, AmbiguousLinkLayoutRequiresGpuOption) {
  const std::string matrix = make_uniform_smi_matrix(4, "NV6");
  EXPECT_THAT(get_import_error(matrix), HasSubstr("--gpu"));
  EXPECT_THAT(format_direct_links(import_and_read_topology(matrix, make_gpu_options("h100"))),
              HasSubstr("0-1x6"));
  EXPECT_EQ(count_links_per_nvswitch(import_and_read_topology(matrix, make_gpu_options("v100"))),
            std::vector(6, 1));
  EXPECT_THAT(get_import_error(matrix, make_gpu_options("p100")), HasSubstr("has 4 ports"));
  EXPECT_THAT(import_topology(make_uniform_smi_matrix(8, "NV18"), "in").warnings,
              Contains(HasSubstr("--gpu")));
}

TEST(ImportSmi, InfersGpuModelFromProductName) {
  const std::string b200_input =
      "GPU 0: NVIDIA B200 (UUID: GPU-1)\n" + make_uniform_smi_matrix(8, "NV18");
  EXPECT_EQ(import_and_read_topology(b200_input).get_device(0).name, "b200");
  EXPECT_THAT(import_topology(b200_input, "in").warnings, testing::IsEmpty());
  EXPECT_EQ(import_and_read_topology(b200_input, make_gpu_options("h200")).get_device(0).name,
            "h200");
  const std::string dgx2_input =
      make_uniform_smi_matrix(4, "NV6") + "| 0  Tesla V100-SXM3-32GB  On |";
  EXPECT_EQ(count_links_per_nvswitch(import_and_read_topology(dgx2_input)), std::vector(6, 1));
}

TEST(ImportSmi, WarnsAboutMissingNicRows) {
  const std::string matrix = smi_matrix_with_nic;
  const auto get_warnings = [](const std::string& text) {
    return import_topology(text, "in", make_gpu_options("v100")).warnings;
  };
  EXPECT_THAT(get_warnings(matrix), testing::IsEmpty());
  EXPECT_THAT(get_warnings(matrix.substr(0, matrix.rfind("NIC0"))),
              Contains(HasSubstr("appears truncated")));
}

TEST(ImportSmi, ErrorMessageIdentifiesMalformedInput) {
  const std::string matrix = make_uniform_smi_matrix(4, "SYS");
  EXPECT_THAT(get_import_error(matrix.substr(0, matrix.rfind("GPU3"))), HasSubstr("3 of 4 GPUs"));
  EXPECT_THAT(get_import_error(matrix.substr(0, matrix.size() - 14)), HasSubstr("truncated"));
  EXPECT_THAT(get_import_error(matrix.substr(matrix.find("\nGPU1"))),
              HasSubstr("the diagonal cell is \"sys\""));
  EXPECT_THAT(get_import_error(matrix + matrix), HasSubstr("second table"));
  EXPECT_THAT(get_import_error("GPU0 X NV1\nGPU1 NV2 X"),
              HasSubstr("in:2:6: gpu1 to gpu0 is \"nv2\""));
  EXPECT_THAT(get_import_error(make_uniform_smi_matrix(2, "NV")), HasSubstr("expected NV<count>"));
  EXPECT_THAT(get_import_error(make_uniform_smi_matrix(2, "OK")), HasSubstr("topo -p2p"));
  EXPECT_THAT(get_import_error("<algo/>"), HasSubstr("MSCCL"));
}

std::string make_nccl_xml(const std::vector<std::string>& link_elements_by_gpu) {
  std::string xml = "<system><cpu numaid='0'><pci link_speed='16.0 GT/s PCIe' link_width='8'>\n";
  for (std::size_t gpu = 0; gpu < link_elements_by_gpu.size(); ++gpu) {
    xml += std::format("<pci busid='A{0}' device='0x2330'><gpu dev='{0}' sm='90'>{1}</gpu></pci>\n",
                       gpu, link_elements_by_gpu[gpu]);
  }
  return xml + "</pci></cpu></system>";
}

std::string make_nvlink_element(const char* target, int count,
                                const char* target_class = "0x030200") {
  return std::format("<nvlink target='{}' count='{}' tclass='{}'/>", target, count, target_class);
}

TEST(ImportXml, DeduplicatesLinksAndDropsInvalidTargets) {
  const std::string xml =
      make_nccl_xml({make_nvlink_element("a1", 6) + make_nvlink_element("a0", 2),
                     make_nvlink_element("a0", 6) + make_nvlink_element("a9", 2)});
  const Topology topology = import_and_read_topology(xml);
  EXPECT_EQ(format_direct_links(topology), "0-1x6 ");
  EXPECT_EQ(topology.get_device(0).name, "h100");
  EXPECT_EQ(topology.get_protocol(topology.links.size() - 1).name, "pcie4");
  EXPECT_EQ(topology.get_protocol(topology.links.size() - 1).lanes, 8);
  EXPECT_EQ(import_topology(xml, "in").warnings.size(), 2);
}

TEST(ImportXml, PlaceholderSwitchExpandsToBaseboardLayout) {
  const std::string links = make_nvlink_element("fffffff:ff:ff.0", 18, "0x068000");
  EXPECT_EQ(count_links_per_nvswitch(import_and_read_topology(make_nccl_xml({links, links}))),
            (std::vector{4, 5, 5, 4}));
}

TEST(ImportXml, ErrorMessageIdentifiesMalformedInput) {
  EXPECT_THAT(get_import_error(make_nccl_xml({make_nvlink_element("a1", 6), ""})),
              HasSubstr("not symmetric"));
  EXPECT_THAT(get_import_error(make_nccl_xml({"", ""}).substr(0, 120)), HasSubstr("truncated"));
  EXPECT_THAT(get_import_error(make_nccl_xml({make_nvlink_element("a0", -1)})), HasSubstr("in:2:"));
  EXPECT_THAT(get_import_error(make_nccl_xml({})), HasSubstr("no GPU"));
}

TEST(ImportAmd, OnlySingleHopWeightCreatesDirectLink) {
  const auto make_table = [](const char* title, const char* diagonal_cell, const char* one_hop_cell,
                             const char* two_hop_cell) {
    return std::format(
        "== {0} ==\n GPU0 GPU1 GPU2\nGPU0 {1} {2} {3}\nGPU1 {2} {1} {2}\nGPU2 {3} {2} {1}\n", title,
        diagonal_cell, one_hop_cell, two_hop_cell);
  };
  const std::string weights = make_table("Weight between two GPUs", "0", "15", "30");
  const std::string weights_and_types =
      weights + make_table("Link Type between two GPUs", "0", "XGMI", "XGMI");
  EXPECT_EQ(format_direct_links(import_and_read_topology(weights_and_types)), "0-1x1 1-2x1 ");
  EXPECT_EQ(format_direct_links(import_and_read_topology(
                weights_and_types + make_table("NUMA BW", "N/A", "50000-200000", "0-0"))),
            "0-1x4 1-2x4 ");
  EXPECT_THAT(get_import_error(weights_and_types + "GPU[0] : (Topology) Numa Node: 0"),
              HasSubstr("1 of 3 GPUs"));
  EXPECT_THAT(get_import_error(weights), HasSubstr("truncated"));
  EXPECT_THAT(get_import_error(weights_and_types.substr(0, weights_and_types.rfind("GPU2"))),
              HasSubstr("2 rows for 3 GPUs"));
}

struct ImportSample {
  const char* file_name;
  std::size_t gpu_count;
  std::size_t fabric_link_count;
  const char* gpu_model;
  const char* direct_links_substring = "";  ///< Expected in the result of `format_direct_links`.
};

TEST(ImportSamples, GpuModelAndLinkCountsMatchHardware) {
  const char* samples_directory = std::getenv("FLITWISE_SAMPLES");
  if (samples_directory == nullptr) GTEST_SKIP() << "FLITWISE_SAMPLES is not set";
  const ImportSample samples[] = {
      {"nvidia-smi/dgx1_p100_soc_legend.txt", 8, 16, "p100", "0-4x1 1-2x1 1-3x1 1-5x1 2-3x1"},
      {"nvidia-smi/dgx1_v100_tabs.txt", 8, 24, "v100", "0-1x1 0-2x1 0-3x2 0-4x2 1-2x2"},
      {"nvidia-smi/v100x8_renumbered_blank_lines.txt", 8, 24, "v100", "0-2x2 0-3x1 0-7x2 1-2x1"},
      {"nvidia-smi/a100x2_no_nvlink.txt", 2, 0, "a100"},
      {"nvidia-smi/bridge_x2_nv2.txt", 2, 2, "v100", "0-1x2"},
      {"nvidia-smi/bridge_x2_nv3.txt", 2, 3, "v100", "0-1x3"},
      {"nvidia-smi/a100x8_switch_narrow.txt", 8, 96, "a100"},
      {"nvidia-smi/h100x8_switch_spaces.txt", 8, 144, "h100"},
      {"nvidia-smi/h200x8_switch_ansi.txt", 8, 144, "h100"},
      {"nvidia-smi/pcie_x4_two_sockets.txt", 4, 0, "a100"},
      {"nvidia-smi/a100x4_slice_of_switched.txt", 4, 48, "a100"},
      {"nvidia-smi/gb200_tray_x4.txt", 4, 72, "gb200"},
      {"nccl-topo-xml/h100x8_nvswitch_ibm_vm.xml", 8, 144, "h100"},
      {"nccl-topo-xml/a100x2_bridge_azure_nc48v4.xml", 2, 12, "a100", "0-1x12"},
      {"nccl-topo-xml/a100x4_selflinks_azure_ncv4.xml", 4, 0, "a100"},
      {"nccl-topo-xml/h100x8_pci_only_azure_ndv5.xml", 8, 0, "h100"},
      {"nccl-topo-xml/a100x8_pci_only_aws_p4d.xml", 8, 0, "a100"},
      {"nccl-topo-xml/rtx3090x8_pcie.xml", 8, 0, "a100"},
      {"nccl-topo-xml/rccl_8p_90a.xml", 8, 12, "mi250x", "0-1x1 0-2x1 0-6x1 1-3x1 1-5x1"},
      {"nccl-topo-xml/rccl_8p_940.xml", 8, 28, "mi300x", "6-7x1"},
      {"nccl-topo-xml/rccl_4p2h.xml", 8, 8, "mi250x", "1-3x1 2-3x1 4-5x1 4-6x1"},
      {"nccl-topo-xml/rccl_16p1h.xml", 16, 56, "mi250x", "3-7x2 4-5x4 4-12x1 5-13x1"},
      {"amd-smi/rocm_smi_mi300a_x4.txt", 4, 6, "mi300x", "2-3x1"},
      {"amd-smi/amd_smi_topology_x8.txt", 8, 28, "mi300x", "6-7x1"},
      {"amd-smi/rocm_smi_pcie_x4.txt", 4, 0, "mi250x"}};
  for (const ImportSample& sample : samples) {
    SCOPED_TRACE(sample.file_name);
    const Machine machine({import_and_read_topology(
        read_file(std::filesystem::path(samples_directory) / sample.file_name))});
    const Topology& topology = machine.topology();
    std::size_t fabric_link_count = 0;
    for (LinkId link = 0; link < topology.links.size(); ++link) {
      fabric_link_count += topology.get_protocol(link).role == LinkRole::fabric ? 1 : 0;
    }
    EXPECT_EQ(topology.gpus.size(), sample.gpu_count);
    EXPECT_EQ(fabric_link_count, sample.fabric_link_count);
    EXPECT_EQ(topology.get_device(0).name, sample.gpu_model);
    EXPECT_THAT(format_direct_links(topology), HasSubstr(sample.direct_links_substring));
    const NodeId last_gpu = topology.gpus.back();
    EXPECT_THAT(machine.find_relay_path(0, last_gpu, Relay::forward).nodes,
                testing::ElementsAre(0, last_gpu));
  }
}

}  // namespace
}  // namespace flitwise
