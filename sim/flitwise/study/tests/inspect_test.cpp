#include "flitwise/study/inspect/inspect.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <vector>

#include "support/input_errors.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

TEST(Inspection, EveryCatalogEntryIsValidAndHasDescription) {
  const std::vector<CatalogEntry> entries = list_catalog_entries(std::nullopt);
  ASSERT_FALSE(entries.empty());
  for (const CatalogEntry& entry : entries) {
    EXPECT_NE(entry.description, "") << entry.name;
    EXPECT_NO_THROW(inspect_reference(read_catalog_kind(Value::of_text(entry.kind)),
                                      Value::of_text(entry.name)))
        << entry.name;
  }
}

TEST(Inspection, DetectsFileKindFromKeysOrExtendTarget) {
  const TempDirectory directory;
  const auto detect_file_kind = [&](const char* yaml) {
    return detect_catalog_kind(Value::of_text(directory.write_file("a.yaml", yaml)));
  };
  EXPECT_EQ(detect_file_kind("{extend: h100, ports: 4}"), CatalogKind::gpu);
  EXPECT_EQ(detect_file_kind("{generate: ring}"), CatalogKind::machine);
  EXPECT_EQ(detect_file_kind("{workload: []}"), std::nullopt);
  EXPECT_THAT(get_input_error([&] { detect_file_kind("extend: a.yaml"); }),
              testing::HasSubstr("--kind"));
  EXPECT_THAT(get_input_error([] { detect_catalog_kind(Value::of_text("dgx-h10")); }),
              testing::HasSubstr("did you mean \"dgx-h100\""));
}

}  // namespace
}  // namespace flitwise
