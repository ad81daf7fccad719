#include "flitwise/study/all_pairs.hpp"

#include <algorithm>
#include <utility>

namespace flitwise {

Value make_all_pairs_workload(const std::vector<std::string>& node_names, Bytes total_size) {
  constexpr Bytes size_alignment = 4096;  // avoids a partially filled last packet
  const Bytes pair_count = std::ssize(node_names) * (std::ssize(node_names) - 1);
  const Bytes write_size =
      std::max<Bytes>(1, total_size / pair_count / size_alignment) * size_alignment;
  std::vector<Value> writes;
  for (const std::string& source : node_names) {
    for (const std::string& destination : node_names) {
      if (source == destination) continue;
      writes.push_back(Value::of_map({{"op", Value::of_text("write")},
                                      {"from", Value::of_text(source)},
                                      {"to", Value::of_text(destination)},
                                      {"size", Value::of_text(std::to_string(write_size))}}));
    }
  }
  return Value::of_list(std::move(writes));
}

}  // namespace flitwise
