#pragma once

#include <vector>

#include "flitwise/study/stress/stress.hpp"

namespace flitwise {

/// Returns logarithmically spaced BERs in ascending order. Bounds that `plan` leaves unset come
/// from the go-back-N efficiency of `link`.
std::vector<double> select_ber_points(const StressPlan& plan, const Topology& topology,
                                      LinkId link);

}  // namespace flitwise
