#pragma once

#include <span>

namespace flitwise {

struct BuiltInFile {
  const char* path;  ///< relative to the root of the source tree
  const char* text;
};

/// The data files that are compiled into the library. cmake/embed.cmake generates the definition.
std::span<const BuiltInFile> get_built_in_files();

}  // namespace flitwise
