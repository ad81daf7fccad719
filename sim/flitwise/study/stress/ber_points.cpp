#include "flitwise/study/stress/ber_points.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include "flitwise/link/link_timing.hpp"

namespace flitwise {

std::vector<double> select_ber_points(const StressPlan& plan, const Topology& topology,
                                      LinkId link) {
  const Protocol& protocol = topology.get_protocol(link);
  const auto compute_efficiency = [&](double ber) {
    return compute_go_back_n_efficiency(protocol, topology.links[link].latency,
                                        protocol.get_max_packet_flits(), ber);
  };
  constexpr double lossless_efficiency = 0.9999;
  constexpr double degraded_efficiency = 0.1;
  int min_exponent = -18;
  while (min_exponent < -2 &&
         compute_efficiency(std::pow(10.0, min_exponent + 1)) > lossless_efficiency) {
    ++min_exponent;
  }
  int max_exponent = min_exponent + 1;
  while (max_exponent < -1 &&
         compute_efficiency(std::pow(10.0, max_exponent)) > degraded_efficiency) {
    ++max_exponent;
  }

  const double min_ber =
      plan.min_ber.value_or(std::min(std::pow(10.0, min_exponent), plan.max_ber.value_or(1)));
  const double max_ber = plan.max_ber.value_or(std::max(std::pow(10.0, max_exponent), min_ber));
  const double decades = std::log10(max_ber / min_ber);
  const int per_decade = plan.points_per_decade.value_or(decades > 7.5 ? 1 : decades > 2.5 ? 2 : 8);
  std::vector<double> bers;
  for (int step = 0; step < decades * per_decade - 0.1; ++step) {
    const double ber = min_ber * std::pow(10.0, static_cast<double>(step) / per_decade);
    bers.push_back(std::stod(std::format("{:.3g}", ber)));
  }
  bers.push_back(max_ber);
  // With FEC, efficiency drops within a fraction of a decade, so trim the flat ends of the range.
  while (!plan.min_ber && bers.size() > 2 && compute_efficiency(bers[1]) > lossless_efficiency) {
    bers.erase(bers.begin());
  }
  while (!plan.max_ber && bers.size() > 2 && compute_efficiency(bers[bers.size() - 2]) < 0.01) {
    bers.pop_back();
  }
  // With `all_links` there is no link removal to compare with, and the low-efficiency points are
  // the slowest to simulate.
  while (plan.all_links && !plan.max_ber && bers.size() > 2 &&
         compute_efficiency(bers.back()) < 0.2) {
    bers.pop_back();
  }
  return bers;
}

}  // namespace flitwise
