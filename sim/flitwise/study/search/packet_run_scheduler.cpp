#include "flitwise/study/search/packet_run_scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "flitwise/study/search/load_estimator.hpp"

namespace flitwise {

std::vector<std::size_t> rank_distinct_graphs(std::span<const SearchTrial> trials) {
  std::set<std::pair<double, std::size_t>> times;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (const auto& time = trials[i].packet_time) times.emplace(*time, i);
  }
  std::vector<std::size_t> ranking;
  for (const auto& [time, index] : times) {
    const auto is_same_graph = [&](std::size_t other) {
      return are_scores_equal(trials[index].score, trials[other].score);
    };
    if (std::ranges::none_of(ranking, is_same_graph)) ranking.push_back(index);
  }
  return ranking;
}

std::vector<std::size_t> select_packet_batch(std::span<const SearchTrial> trials,
                                             std::size_t graph_count, std::size_t max_batch_size) {
  std::map<std::size_t, double> min_ratios;
  for (const SearchTrial& trial : trials) {
    if (!trial.packet_time || !std::isfinite(trial.flow_time)) continue;
    const double ratio = *trial.packet_time / trial.flow_time;
    double& min_ratio = min_ratios.try_emplace(trial.group, ratio).first->second;
    min_ratio = std::min(min_ratio, ratio);
  }
  std::set<std::pair<double, std::size_t>> predictions;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].packet_time) continue;
    const auto ratio = min_ratios.find(trials[i].group);
    predictions.emplace(trials[i].flow_time * (ratio == min_ratios.end() ? 1 : ratio->second), i);
  }

  // A prediction is too high if the trial has less back-pressure than the measured ones.
  constexpr double prediction_tolerance = 1.25;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::size_t> ranking = rank_distinct_graphs(trials);
  const double max_prediction =
      ranking.size() < graph_count
          ? infinity
          : prediction_tolerance * trials[ranking[graph_count - 1]].packet_time.value_or(infinity);
  std::vector<std::size_t> batch;
  std::set<std::size_t> sampled_groups;
  for (const auto& [prediction, index] : predictions) {
    if (batch.size() == max_batch_size || prediction > max_prediction) break;
    const std::size_t group = trials[index].group;
    if (min_ratios.contains(group) || sampled_groups.insert(group).second) batch.push_back(index);
  }
  return batch;
}

}  // namespace flitwise
