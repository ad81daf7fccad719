#include <gmock/gmock.h>

#include <algorithm>
#include <format>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flitwise/topology/node_names.hpp"
#include "flitwise/topology/tests/fixtures.hpp"

namespace flitwise {
namespace {

int count_links_between(const Machine& machine, const std::string& first_name,
                        const std::string& second_name) {
  const NodeId first = find_node(machine, first_name);
  const NodeId second = find_node(machine, second_name);
  return std::ranges::count_if(machine.topology().links, [&](const Link& link) {
    return std::minmax(link.ends[0], link.ends[1]) == std::minmax(first, second);
  });
}

/// Returns a topology with 4 GPUs, 2 switches and one `links` entry that contains `link_keys`.
std::string make_four_gpu_yaml(const std::string& link_keys) {
  return std::format(
      "nodes: [{{name: 'gpu[0-3]', gpu: p100}}, {{name: 'sw[0-1]', switch: generic}}]\n"
      "links: [{{{}}}]",
      link_keys);
}

std::vector<std::string> expand_pattern_text(const char* pattern) {
  return expand_name_ranges(Value::of_text(pattern));
}

TEST(NameRanges, ExpandsListsProductsAndZeroPadding) {
  using testing::ElementsAre;
  EXPECT_THAT(expand_pattern_text("gpu[0-2, 7]"), ElementsAre("gpu0", "gpu1", "gpu2", "gpu7"));
  EXPECT_THAT(expand_pattern_text("n[0-1]g[09-10]x"),
              ElementsAre("n0g09x", "n0g10x", "n1g09x", "n1g10x"));
  EXPECT_THAT(expand_pattern_text("a[b][][1-]["), ElementsAre("a[b][][1-]["));
}

TEST(NameRanges, RejectsDescendingAndOversizedRanges) {
  const std::pair<const char*, const char*> cases[] = {
      {"gpu[3-1]", "range [3-1] is descending; use [1-3]"},
      {"gpu[0-99999999999999999999999]", "exceeds the limit of 1048576"},
      {"n[0-9999]g[0-9999]", "exceeds the limit of 1048576"}};
  for (const auto& [pattern, expected_message] : cases) {
    EXPECT_THAT(get_input_error([&] { expand_pattern_text(pattern); }),
                testing::HasSubstr(expected_message));
  }
}

TEST(TopologyReader, ConnectsInOrderBipartiteAndAllPairs) {
  const std::string link_keys = "between: ['gpu[0-3]', 'sw[0-1]'], protocol: nvlink1";
  const auto in_order = parse_machine(make_four_gpu_yaml(link_keys));
  EXPECT_EQ(in_order->topology().links.size(), 4);
  EXPECT_EQ(count_links_between(*in_order, "gpu1", "sw0"), 1);
  EXPECT_EQ(count_links_between(*in_order, "gpu2", "sw1"), 1);
  const auto bipartite = parse_machine(make_four_gpu_yaml(link_keys + ", pairing: all, count: 2"));
  EXPECT_EQ(bipartite->topology().links.size(), 16);
  EXPECT_EQ(parse_machine(make_four_gpu_yaml("among: 'gpu[0-3]', protocol: nvlink1"))
                ->topology()
                .links.size(),
            6);
}

TEST(TopologyReader, LinkEntryOverridesLanesAndLatency) {
  const auto machine = parse_machine(make_four_gpu_yaml(
      "between: [gpu0, GPU1], protocol: pcie3, lanes: 4, latency: 7 ns, count: 5"));
  EXPECT_EQ(machine->topology().get_protocol(0).lanes, 4);
  EXPECT_EQ(machine->topology().links[4].latency, Time{7000});
}

TEST(TopologyReader, AcceptsSpecialCharactersInNodeNames) {
  const auto machine = parse_machine(
      "nodes: [{name: '<script>', gpu: p100}, {name: 'a\"b,c é', gpu: p100}]\n"
      "links: [{between: ['<script>', 'a\"b,c é'], protocol: nvlink1}]");
  EXPECT_EQ(count_links_between(*machine, "<script>", "a\"b,c é"), 1);
}

TEST(TopologyReader, OverrideAppliesToEveryReference) {
  const Value scenario = Value::parse("topology: {generate: cluster, node: dgx1-p100, nodes: 2}")
                             .with_override("topology.protocols.nvlink1.buffers.receive=1KiB")
                             .with_override("topology.protocols.pcie3=pcie4")
                             .with_override("topology.devices.pcie.queueing=fifo");
  const auto machine = read_machine(scenario.at("topology"));
  const Topology& topology = machine->topology();
  EXPECT_EQ(topology.get_protocol(0).receive_buffer_flits, 64);
  EXPECT_EQ(topology.get_protocol(16).name, "pcie4");
  EXPECT_EQ(topology.get_device(find_node(*machine, "node1-pcie3")).queueing, Queueing::fifo);
}

TEST(TopologyReader, DeclaresCustomProtocol) {
  const auto machine = parse_machine(make_four_gpu_yaml("between: [gpu0, gpu1], protocol: wide") +
                                     "\nprotocols: {wide: {extend: nvlink1, lanes: 16}}");
  EXPECT_EQ(machine->topology().get_protocol(0).name, "wide");
  EXPECT_EQ(machine->topology().get_protocol(0).get_bytes_per_second(), 40e9);
}

TEST(TopologyReader, ErrorMessageIdentifiesInvalidInput) {
  const std::pair<std::string, const char*> cases[] = {
      {make_four_gpu_yaml("between: [gpu0, gpu0], protocol: nvlink1"), "to itself"},
      {make_four_gpu_yaml("between: [gpu0, gup1], protocol: nvlink1"), "did you mean \"gpu1\""},
      {make_four_gpu_yaml("between: [gpu0, gpu1], protocol: nvlink1, count: 5"), "only 4 ports"},
      {make_four_gpu_yaml("between: [gpu0, gpu1, gpu2], protocol: nvlink1"), "requires 2 items"},
      {make_four_gpu_yaml("between: ['gpu[0-2]', 'sw[0-1]'], protocol: nvlink1"), "3 nodes with 2"},
      {"nodes: [{name: a, gpu: p100}, {name: a, gpu: p100}]", "duplicate node name \"a\""},
      {"nodes: [{name: a, gpu: p100, cpu: generic}]", "mutually exclusive"},
      {"nodes: [{name: " + std::string(257, 'a') + ", gpu: p100}]",
       "(257 bytes) exceeds the limit of 256 bytes"},
      {"{generate: star, size: 65, count: 1024, gpu: p100, protocol: nvlink1}", "65536 links"},
      {"nodes: [{name: a, cpu: generic}]", "no GPU"},
      {"{extend: dgx1-p100, protocols: {nvlnk1: {lanes: 4}}}", "did you mean \"nvlink1\""},
      {"{extend: dgx1-p100, devices: {pcie: {buffer: 64 B}}}",
       "(64 B) is smaller than the maximum"},
      {"{generate: hypercube, size: 12, gpu: p100, protocol: nvlink1}", "power of two"},
      {"{generate: star, size: 19, gpu: v100, protocol: nvlink2, switch: nvswitch1}", "18 ports"},
      {"{generate: mesh, dims: [9999, 9999], gpu: p100, protocol: nvlink1}",
       "`dims` [9999, 9999] exceeds the limit"},
      {"{generate: fat-tree, arity: 8, levels: 2, oversubscription: 3, gpu: p100, protocol: "
       "nvlink1}",
       "yields 2.67 uplinks"}};
  for (const auto& [yaml, expected_message] : cases) {
    EXPECT_THAT(get_topology_error(yaml), testing::HasSubstr(expected_message));
  }
}

TEST(TopologyGenerators, NodeAndLinkCountsMatchClosedForms) {
  struct GeneratorCase {
    const char* generator_spec;
    std::size_t gpu_count, switch_count, link_count;
  };
  for (const GeneratorCase& test_case : std::initializer_list<GeneratorCase>{
           {"ring, size: 2", 2, 0, 1},
           {"ring, size: 7, count: 2", 7, 0, 14},
           {"full-mesh, size: 9", 9, 0, 36},
           {"mesh, dims: [8, 8]", 64, 0, 2 * 8 * 7},
           {"mesh, dims: [8, 8], switch: generic", 64, 64, 2 * 8 * 7 + 64},
           {"torus, dims: [3, 4, 5]", 60, 0, 3 * 60},
           {"hypercube, size: 32", 32, 0, 5 * 16},
           {"hybrid-cube-mesh", 8, 0, 16},
           {"star, size: 64", 64, 1, 64},
           {"multi-plane, size: 8, planes: 6, count: 2", 8, 6, 96},
           {"fat-tree, arity: 32, levels: 2", 1024, 64, 2048},
           {"fat-tree, arity: 4, levels: 3", 64, 48, 3 * 64},
           {"fat-tree, arity: 8, levels: 2, oversubscription: 4", 64, 10, 64 + 16},
           {"dragonfly, gpus_per_switch: 2, switches_per_group: 4, global_links: 2", 72, 36,
            72 + 9 * 6 + 36}}) {
    SCOPED_TRACE(test_case.generator_spec);
    const auto machine = generate_machine(test_case.generator_spec);
    EXPECT_EQ(machine->topology().gpus.size(), test_case.gpu_count);
    EXPECT_EQ(machine->topology().nodes.size(), test_case.gpu_count + test_case.switch_count);
    EXPECT_EQ(machine->topology().links.size(), test_case.link_count);
  }
}

TEST(TopologyGenerators, ClusterAssignsRanksInChassisOrder) {
  const auto machine = parse_machine("{generate: cluster, node: dgx2, nodes: 3}");
  const Topology& topology = machine->topology();
  ASSERT_EQ(topology.gpus.size(), 48);
  for (std::size_t rank = 0; rank < 48; ++rank) {
    EXPECT_EQ(topology.nodes[topology.gpus[rank]].name, std::format("gpu{}", rank));
    EXPECT_EQ(topology.nodes[topology.gpus[rank]].chassis, rank / 16);
  }
  EXPECT_EQ(count_links_between(*machine, "gpu17", "node1-nic1"), 1);
  EXPECT_EQ(count_links_between(*machine, "node1-nic1", "leaf1"), 1);
  EXPECT_EQ(topology.get_protocol(topology.links.size() - 1).name, "ib-ndr");
}

TEST(BuiltInMachines, Dgx1ContainsTwoHamiltonianCycles) {
  const auto v100 = parse_machine("dgx1-v100");
  const auto p100 = parse_machine("dgx1-p100");
  for (const auto& [cycle, v100_link_count] : {std::pair{"032156740", 2}, {"013754620", 1}}) {
    for (const auto [first_digit, second_digit] : std::views::pairwise(std::string_view(cycle))) {
      const std::string first = std::format("gpu{}", first_digit);
      const std::string second = std::format("gpu{}", second_digit);
      EXPECT_EQ(count_links_between(*v100, first, second), v100_link_count) << first << second;
      EXPECT_EQ(count_links_between(*p100, first, second), 1) << first << second;
    }
  }
}

TEST(BuiltInMachines, GpuFabricBandwidthMatchesPublishedValue) {
  const std::pair<const char*, double> machines[] = {
      {"dgx1-p100", 80},  {"power8-minsky", 80}, {"power9-ac922", 150}, {"dgx1-v100", 150},
      {"dgx2", 150},      {"dgx-a100", 300},     {"dgx-h100", 450},     {"dgx-h200", 450},
      {"dgx-b200", 900},  {"gb200-nvl72", 900},  {"mi300x-8", 448},     {"mi350x-8", 537.6},
      {"mi355x-8", 537.6}};
  for (const auto& [name, expected_GBps] : machines) {
    const Topology topology = read_topology(Value::of_text(name));
    std::vector<double> egress_GBps(topology.nodes.size());
    for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
      const Protocol& protocol = topology.get_protocol(get_link_id(channel));
      if (protocol.role != LinkRole::fabric) continue;
      egress_GBps[topology.get_source(channel)] += protocol.get_bytes_per_second() / 1e9;
    }
    for (const NodeId gpu : topology.gpus) {
      EXPECT_NEAR(egress_GBps[gpu], expected_GBps, 0.01) << name;
    }
  }
}

}  // namespace
}  // namespace flitwise
