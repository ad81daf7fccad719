#pragma once

#include <memory>
#include <string>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/program.hpp"

namespace flitwise {

/// Everything that one execution of a collective requires.
struct CollectiveLaunch {
  std::shared_ptr<const Communicator> communicator;
  std::string algorithm_name;
  CollectiveProgram program;

  /// True if a transfer of this launch uses a link whose value in `health` differs from the one
  /// that the launch was planned for.
  bool crosses_changed_link(const LinkHealth& health) const;
  /// True if both launches divide the array identically among the same connections and relays.
  bool has_same_schedule(const CollectiveLaunch& other) const;
};

}  // namespace flitwise
