#pragma once

#include <algorithm>
#include <string>
#include <variant>

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// The `topology` entry of a scenario with two P100 GPUs connected by one NVLink 1 link.
inline const std::string pair_topology =
    "topology: {nodes: [{name: gpu0, gpu: p100}, {name: gpu1, gpu: p100}],"
    " links: [{between: [gpu0, gpu1], protocol: nvlink1}]}\n";

inline RunResult simulate_yaml(const std::string& yaml) {
  return simulate(read_scenario(Value::parse(yaml)));
}

/// The value of the detail named `key`. Throws if `result` has no such detail of type `T`.
template <typename T>
T get_detail(const OpResult& result, const std::string& key) {
  const auto index = std::ranges::find(result.details, key, &Detail::key) - result.details.begin();
  return std::get<T>(result.details.at(index).value);
}

}  // namespace flitwise
