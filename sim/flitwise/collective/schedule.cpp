#include "flitwise/collective/schedule.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace flitwise {

int Schedule::add_connection(int sender, int receiver) {
  connections.push_back({sender, receiver});
  return static_cast<int>(connections.size()) - 1;
}

int Schedule::add_thread_block(ThreadBlock block) {
  thread_blocks.push_back(std::move(block));
  return static_cast<int>(thread_blocks.size()) - 1;
}

void Schedule::add_dependency(int dependent_block, int dependency_block) {
  std::vector<ScheduleStep>& steps = thread_blocks[dependent_block].steps;
  // A step holds one dependency, so each additional dependency needs a no-op step.
  if (steps.front().dependency_block != no_thread_block) {
    steps.insert(steps.begin(), {.fused = true});
  }
  steps.front().dependency_block = dependency_block;
}

void Schedule::set_chunk_owner(int first_chunk, int count, int owner_rank) {
  chunk_owners.resize(std::max<std::size_t>(chunk_owners.size(), first_chunk + count));
  std::fill_n(chunk_owners.begin() + first_chunk, count, owner_rank);
}

}  // namespace flitwise
