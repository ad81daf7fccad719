#include "flitwise/fabric/flow/traffic_flows.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/fabric/flow/flow_group.hpp"

namespace flitwise::flow {
namespace {

/// The result may include local transfers, for which `from == to`.
std::vector<Transfer> sample_traffic_matrix(const Traffic& traffic, Time now, std::uint64_t seed) {
  constexpr std::size_t total_sample_count = 1 << 17;
  constexpr std::size_t min_samples_per_source = 16;
  const std::size_t samples_per_source =
      std::max(total_sample_count / std::max<std::size_t>(traffic.sources.size(), 1),
               min_samples_per_source);

  std::vector<Transfer> transfers;
  RandomStream random(seed, traffic.name);
  for (const NodeId source : traffic.sources) {
    std::map<NodeId, double> frequencies;
    for (std::size_t index = 0; index < samples_per_source; ++index) {
      frequencies[traffic.destinations->pick(source, static_cast<std::int64_t>(index), random)] +=
          1 / static_cast<double>(samples_per_source);
    }
    for (const auto& [destination, frequency] : frequencies) {
      const Rate rate = Rate::from_bytes_per_second(traffic.rate.to_bytes_per_second() * frequency);
      transfers.push_back({.from = source,
                           .to = destination,
                           .forwarding = traffic.forwarding,
                           .until = std::max(traffic.until, now),
                           .payload = traffic.payload,
                           .rate_limit = std::max(rate, Rate{1}),
                           .stats = traffic.stats});
    }
  }
  return transfers;
}

bool is_local_transfer(const Transfer& transfer) { return transfer.from == transfer.to; }

}  // namespace

void start_traffic_flows(const Traffic& traffic, std::uint64_t seed, Fabric& fabric,
                         Scheduler& scheduler, Action done) {
  const Time now = scheduler.now();
  const Time end_time = std::max(traffic.until, now);
  const double seconds = to_seconds(end_time - now);
  const double offered_bytes =
      traffic.rate.to_bytes_per_second() * seconds * static_cast<double>(traffic.sources.size());
  TransferStats* stats = traffic.stats;
  const Bytes initial_bytes = stats != nullptr ? stats->bytes : 0;

  std::vector<Transfer> transfers = sample_traffic_matrix(traffic, now, seed);
  const double max_rounding_error_bytes = static_cast<double>(transfers.size()) / 2;
  for (const Transfer& transfer : transfers) {
    if (stats == nullptr || !is_local_transfer(transfer)) continue;
    record_delivery(*stats, std::llround(transfer.rate_limit->to_bytes_per_second() * seconds), now,
                    end_time);
  }
  std::erase_if(transfers, is_local_transfer);

  // The traffic is saturated if less than this fraction of the offered load is delivered.
  constexpr double min_accepted_fraction = 0.99;
  const double min_accepted_bytes =
      min_accepted_fraction * offered_bytes - max_rounding_error_bytes;
  const Action signal_completion = make_countdown_action(
      transfers.size() + 1, [stats, initial_bytes, min_accepted_bytes, done = std::move(done)] {
        if (stats != nullptr) {
          stats->saturated |=
              static_cast<double>(stats->bytes - initial_bytes) < min_accepted_bytes;
        }
        done();
      });
  for (const Transfer& transfer : transfers) fabric.start(transfer, signal_completion);
  scheduler.at(end_time, signal_completion);
}

}  // namespace flitwise::flow
