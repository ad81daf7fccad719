#include "flitwise/config/file_access.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "flitwise/config/files.hpp"
#include "support/input_errors.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

TEST(FileAccessScope, ProtectsInputReadByJoinedThread) {
  const TempDirectory directory;
  const auto file = directory.write_file("input", "original");
  const FileAccessScope scope;
  std::jthread([&, registry = FileAccessScope::get_current_registry()] {
    const FileAccessScope joined_scope(registry);
    read_file(file);
  }).join();
  EXPECT_THAT(get_input_error([&] { write_file(file, "new"); }),
              testing::HasSubstr("both an input"));
  EXPECT_EQ(read_file(file), "original");
}

TEST(FileAccessScope, LaterScopeMayReplaceInputOfEarlierScope) {
  const TempDirectory directory;
  const auto file = directory.write_file("input", "original");
  {
    const FileAccessScope scope;
    read_file(file);
  }
  const FileAccessScope scope;
  write_file(file, "new");
  EXPECT_TRUE(has_file_content(file, "new"));
}

TEST(CreateFileIfAbsent, KeepsContentOfFirstWriter) {
  const TempDirectory directory;
  const auto file = directory.get_path() / "manifest";
  create_file_if_absent(file, "first");
  create_file_if_absent(file, "second");
  EXPECT_EQ(read_file(file), "first");
}

}  // namespace
}  // namespace flitwise
