#pragma once

#include <filesystem>
#include <string>

#include "flitwise/collective/collective.hpp"
#include "flitwise/collective/schedule.hpp"

namespace flitwise {

struct MscclProgram {
  std::string name;
  CollectiveProtocol protocol = CollectiveProtocol::simple;
  int max_blocks_per_gpu = 1;  ///< the maximum thread block count over all GPUs
  Schedule schedule;
};

/// Parses the MSCCL XML in `file` and checks the schedule with `verify_schedule`. Throws InputError
/// with the source location of the invalid element.
MscclProgram load_msccl(const std::filesystem::path& file);

}  // namespace flitwise
