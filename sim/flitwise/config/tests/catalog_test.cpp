#include "flitwise/config/catalog.hpp"

#include <gmock/gmock.h>

#include <string>

#include "support/input_errors.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Catalog, BuiltInLookupIsCaseInsensitiveAndSuggestsNearestName) {
  EXPECT_EQ(resolve_reference(CatalogKind::protocol, Value::of_text("NVLink1")).at("name").text(),
            "nvlink1");
  EXPECT_THAT(
      get_input_error([] { resolve_reference(CatalogKind::protocol, Value::of_text("nvlnik1")); }),
      HasSubstr("did you mean \"nvlink1\"?"));
}

TEST(Catalog, ExtendResolvesPathRelativeToReferencingFile) {
  const TempDirectory directory;
  directory.write_file("base/wide.yaml", "{extend: nvlink1, lanes: 16, buffers: {replay: 1 KiB}}");
  const std::string file =
      directory.write_file("derived.yaml", "{extend: base/wide.yaml, lanes: 32}");
  const Value protocol = resolve_reference(CatalogKind::protocol, Value::of_text(file));
  EXPECT_EQ(protocol.at("lanes").text(), "32");
  EXPECT_EQ(protocol.at("lanes").provenance().kind, Provenance::Kind::user);
  EXPECT_EQ(protocol.at("buffers").at("replay").size(), 1024);
  EXPECT_TRUE(protocol.at("buffers").find("receive"));
  EXPECT_FALSE(protocol.find("extend"));
}

TEST(Catalog, RejectsCyclicExtendChain) {
  const TempDirectory directory;
  directory.write_file("b.yaml", "extend: a.yaml");
  const Value reference = Value::of_text(directory.write_file("a.yaml", "extend: b.yaml"));
  EXPECT_THAT(get_input_error([&] { resolve_reference(CatalogKind::machine, reference); }),
              HasSubstr("`extend` chain is cyclic"));
}

TEST(Overrides, SetMapKeysAndListItems) {
  const Value scenario = Value::parse("workload: [{name: a, size: 1}, {size: 2}]")
                             .with_override("workload[1].size=3")
                             .with_override("workload.a.after=[x, y]")
                             .with_override("errors.ber=1e-9");
  EXPECT_EQ(
      scenario.to_yaml(),
      "workload:\n  - {name: a, size: 1, after: [x, y]}\n  - {size: 3}\nerrors: {ber: 1e-9}\n");
  EXPECT_EQ(Value::parse("w: {size: 1}").with_override("w.0.size=2").to_yaml(), "w: {size: 2}\n");
  EXPECT_EQ(Value::parse("w: {a: 1}").with_override("w={b: 2}").to_yaml(), "w: {b: 2}\n");
  EXPECT_EQ(Value::parse("v: {a.b: 1}").with_override("v.a.b=2").to_yaml(), "v: {a.b: 2}\n");
}

TEST(Overrides, CreateMissingListFromConsecutiveIndices) {
  const Value scenario = Value().with_override("faults.0.at=1").with_override("faults.1.at=2");
  EXPECT_EQ(scenario.at("faults").items().at(1).at("at").text(), "2");
  EXPECT_THROW(scenario.with_override("faults.3.at=3").at("faults").items(), InputError);
}

TEST(Overrides, ExtendReferencedDefinitions) {
  const TempDirectory directory;
  directory.write_file("pair.yaml", "links: [{protocol: nvlink1, count: 1}]");
  const Value scenario = Value::load(directory.write_file("run.yaml", "topology: pair.yaml"))
                             .with_override("topology.links.0.count=2")
                             .with_override("topology.links.0.protocol.buffers.receive=1KiB");
  const Value link =
      resolve_reference(CatalogKind::machine, scenario.at("topology")).at("links").items().at(0);
  EXPECT_EQ(link.at("count").text(), "2");
  const Value protocol = resolve_reference(CatalogKind::protocol, link.at("protocol"));
  EXPECT_EQ(protocol.at("buffers").at("receive").size(), 1024);
  EXPECT_EQ(protocol.at("lanes").text(), "8");
}

TEST(Overrides, ErrorMessagesStartWithSetOption) {
  const Value scenario = Value::parse("{seed: 1, workload: [{size: 1}]}");
  for (const std::string assignment : {"workload.1.size=2", "workload.size=2", "sede=1", "seed.x=1",
                                       "seed=x", "seed", "seed=", "a..b=1", "seed=[1"}) {
    EXPECT_THAT(get_input_error([&] {
                  const Value overridden = scenario.with_override(assignment);
                  overridden.allow({"seed", "workload"}).at("seed").integer(0, 9);
                }),
                StartsWith("--set " + assignment + ": "));
  }
}

TEST(Catalog, EveryHardwareParameterHasProvenance) {
  for (const CatalogKind kind : all_catalog_kinds) {
    for (const std::string& name : list_built_in_names(kind)) {
      for (const auto& [path, value, provenance] :
           list_parameters(resolve_reference(kind, Value::of_text(name)))) {
        // Labels and references to other definitions are not hardware parameters.
        const bool is_label = path == "name" || path == "description" || path == "role" ||
                              path == "library" || path == "library.extend" || path == "network" ||
                              path.starts_with("nodes.");
        EXPECT_TRUE(is_label || provenance.kind != Provenance::Kind::user) << name << ": " << path;
        const bool needs_source = provenance.kind == Provenance::Kind::published ||
                                  provenance.kind == Provenance::Kind::fitted;
        EXPECT_FALSE(needs_source && provenance.source.empty()) << name << ": " << path;
      }
    }
  }
}

}  // namespace
}  // namespace flitwise
