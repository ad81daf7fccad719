#include "flitwise/commands/topology_chart/topology_chart.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/commands/topology_chart/link_geometry.hpp"
#include "flitwise/commands/topology_chart/topology_layout.hpp"
#include "flitwise/config/catalog.hpp"
#include "flitwise/report/charts/draw.hpp"

namespace flitwise {
namespace {

TEST(TopologyLayout, Dgx1IsTwoHorizontallyAlignedQuads) {
  const Topology topology = read_topology(Value::parse("extend: dgx1-p100"));
  const std::vector<NodeGroup> gpus = compute_topology_layout(topology).front().groups;
  ASSERT_EQ(gpus.size(), 8);
  for (std::size_t index = 0; index < 4; ++index) {
    EXPECT_LT(gpus[index].box.get_right(), Svg::width / 2);
    EXPECT_GT(gpus[index + 4].box.x, Svg::width / 2);
    EXPECT_EQ(gpus[index].box.y, gpus[index + 4].box.y);
  }
}

TEST(TopologyLayout, LargeTorusHasWraparoundStubsAndMeshHasNone) {
  const auto count_wraparound_bundles = [](const std::string& generator) {
    const auto machine = read_machine(
        Value::parse("{dims: [6, 4], gpu: p100, protocol: nvlink1, generate: " + generator + "}"));
    const TopologyPanel panel = compute_topology_layout(machine->topology()).front();
    return std::ranges::count_if(make_link_bundles({machine}, panel),
                                 [&](const DrawnLinkBundle& bundle) {
                                   return !make_wraparound_stubs(panel, bundle).empty();
                                 });
  };
  EXPECT_EQ(count_wraparound_bundles("torus"), 6 + 4);
  EXPECT_EQ(count_wraparound_bundles("mesh"), 0);
}

TEST(TopologyLayout, AllNodesAreInABoundedNumberOfDisjointBoxes) {
  std::vector<std::string> definitions;
  for (const std::string& name : list_built_in_names(CatalogKind::machine)) {
    definitions.push_back("extend: " + name);
  }
  for (const std::string generator :
       {"ring, size: 3", "ring, size: 16", "ring, size: 17", "ring, size: 32", "ring, size: 1024",
        "mesh, dims: [8, 8]", "fat-tree, arity: 32, levels: 2"}) {
    definitions.push_back("{gpu: p100, protocol: nvlink1, generate: " + generator + "}");
  }
  for (const std::string& yaml : definitions) {
    SCOPED_TRACE(yaml);
    const Topology topology = read_topology(Value::parse(yaml));
    for (const TopologyPanel& panel : compute_topology_layout(topology)) {
      std::size_t node_count = 0;
      for (std::size_t first = 0; first < panel.groups.size(); ++first) {
        node_count += panel.groups[first].nodes.size();
        for (std::size_t second = 0; second < first; ++second) {
          EXPECT_FALSE(panel.groups[first].box.intersects_box(panel.groups[second].box));
        }
      }
      EXPECT_EQ(node_count,
                panel.has_gpu_to_gpu_links ? topology.gpus.size() : topology.nodes.size());
      EXPECT_LE(panel.groups.size(), 100);
    }
  }
}

TEST(TopologyChart, PlotOwnsItsDataAndLabelsMaxChannelUtilization) {
  const char* const yaml =
      "{nodes: [{name: a, gpu: p100}, {name: b, gpu: p100}],"
      " links: [{between: [a, b], protocol: nvlink1}]}";
  const Chart chart{"Load", make_topology_plot({read_machine(Value::parse(yaml)), {0.25, 0.75}})};
  const std::string svg = format_svg(chart, "load");
  EXPECT_THAT(svg, testing::HasSubstr(">75%<"));
  EXPECT_THAT(svg, testing::Not(testing::HasSubstr(">25%<")));
}

}  // namespace
}  // namespace flitwise
