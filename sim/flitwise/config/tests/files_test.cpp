#include "flitwise/config/files.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <iterator>
#include <string>

#include "flitwise/config/catalog.hpp"
#include "support/input_errors.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

using ::testing::HasSubstr;

TEST(Files, ReadRejectsOversizedUnreadableAndMissingFiles) {
  const TempDirectory directory;
  const std::string file = directory.write_file("a", "12345");
  EXPECT_EQ(read_file(file, 5), "12345");
  EXPECT_THAT(get_input_error([&] { read_file(file, 4); }), HasSubstr("exceeds the limit of 4 B"));
  EXPECT_THAT(get_input_error([&] { read_file(directory.get_path()); }),
              HasSubstr("cannot be read"));
  EXPECT_THAT(get_input_error([&] { read_file(file + "b"); }), HasSubstr("cannot be read"));
}

TEST(Files, LoadAcceptsCarriageReturnLineEndings) {
  const TempDirectory directory;
  EXPECT_EQ(Value::load(directory.write_file("a", "# title\rx: 1\ry: 2\r")).at("y").text(), "2");
}

TEST(Files, LoadRejectsEmptyFile) {
  const TempDirectory directory;
  EXPECT_THAT(get_input_error([&] { Value::load(directory.write_file("a", "\n")); }),
              HasSubstr("empty"));
}

TEST(Files, ToolOutputUsedAsTopologySuggestsImportCommand) {
  const TempDirectory directory;
  const Value matrix = Value::of_text(directory.write_file("topo.txt", "GPU0 X NV1\nGPU1 NV1 X"));
  EXPECT_THAT(get_input_error([&] { resolve_reference(CatalogKind::machine, matrix); }),
              HasSubstr("flitwise import"));
}

TEST(Files, FailedWritePreservesOldContentAndRemovesTempFile) {
  const TempDirectory directory;
  const std::string file = directory.write_file("a", "old");
  rlimit original_limit{};
  getrlimit(RLIMIT_FSIZE, &original_limit);
  const rlimit reduced_limit{16, original_limit.rlim_max};
  const auto original_handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &reduced_limit);
  const std::string error = get_input_error([&] { write_file(file, std::string(100, 'x')); });
  setrlimit(RLIMIT_FSIZE, &original_limit);
  std::signal(SIGXFSZ, original_handler);

  EXPECT_THAT(error, HasSubstr("cannot be written"));
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory.get_path()), {}), 1);
}

TEST(Files, WritePreservesSymbolicLinksAndPermissions) {
  const TempDirectory directory;
  const std::string file = directory.write_file("a", "old");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(file, directory.get_path() / "link");
  directory.write_file("link", "new");
  EXPECT_EQ(read_file(file), "new");
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms::owner_all);
}

}  // namespace
}  // namespace flitwise
