#pragma once

#include <functional>
#include <vector>

namespace flitwise {

using ResidualFunction = std::function<std::vector<double>(const std::vector<double>& point)>;

/// Minimizes a pseudo-Huber loss with the Levenberg-Marquardt algorithm, starting at the origin.
/// The loss is quadratic for residuals below 1 and linear above, which limits the influence of
/// outliers. Each coordinate has an L2 penalty of weight 1, and is at most its element of
/// `upper_bounds`. Coordinates that affect no residual remain exactly 0.
std::vector<double> solve_least_squares(const ResidualFunction& compute_residuals,
                                        const std::vector<double>& upper_bounds);

}  // namespace flitwise
