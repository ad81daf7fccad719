#include "flitwise/study/validation/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

namespace flitwise {
namespace {

using FitVector = std::vector<double>;

/// Returns the L2 penalty of `point` plus the pseudo-Huber loss of `residuals`.
double compute_robust_loss(const FitVector& point, const FitVector& residuals) {
  double loss = std::inner_product(point.begin(), point.end(), point.begin(), 0.0);
  for (const double residual : residuals) loss += 2 * (std::hypot(1.0, residual) - 1);
  return loss;
}

/// The Gauss-Newton system `hessian * step = negative_gradient`.
struct NormalEquations {
  std::vector<FitVector> hessian;
  FitVector negative_gradient;
};

/// Gauss-Jordan elimination. The Hessian is positive definite, so no pivoting is needed.
FitVector solve_normal_equations(NormalEquations equations) {
  auto& [matrix, solution] = equations;
  const std::size_t dimension = solution.size();
  for (std::size_t pivot = 0; pivot < dimension; ++pivot) {
    for (std::size_t row = 0; row < dimension; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t j = 0; j < dimension; ++j) matrix[row][j] -= factor * matrix[pivot][j];
      solution[row] -= factor * solution[pivot];
    }
  }
  for (std::size_t row = 0; row < dimension; ++row) solution[row] /= matrix[row][row];
  return std::move(solution);
}

/// Linearizes the residuals at `point` and applies the iteratively reweighted least squares
/// weights.
NormalEquations build_normal_equations(const ResidualFunction& compute_residuals,
                                       const FitVector& point, const FitVector& residuals,
                                       const FitVector& upper_bounds) {
  // Backward differences never evaluate a point above `upper_bounds`.
  constexpr double difference_step = -0.03;
  const std::size_t dimension = point.size();
  std::vector<FitVector> jacobian;  // indexed as [coordinate][residual]
  for (std::size_t i = 0; i < dimension; ++i) {
    FitVector perturbed = point;
    perturbed[i] += difference_step;
    FitVector& derivatives = jacobian.emplace_back(compute_residuals(perturbed));
    for (std::size_t row = 0; row < derivatives.size(); ++row) {
      derivatives[row] = (derivatives[row] - residuals[row]) / difference_step;
    }
  }
  NormalEquations equations{std::vector(dimension, FitVector(dimension)), FitVector(dimension)};
  auto& [hessian, negative_gradient] = equations;
  for (std::size_t i = 0; i < dimension; ++i) {
    hessian[i][i] = 1;
    negative_gradient[i] = -point[i];
    for (std::size_t row = 0; row < residuals.size(); ++row) {
      const double weighted_derivative = jacobian[i][row] / std::hypot(1.0, residuals[row]);
      negative_gradient[i] -= weighted_derivative * residuals[row];
      for (std::size_t j = 0; j < dimension; ++j) {
        hessian[i][j] += weighted_derivative * jacobian[j][row];
      }
    }
    // A large diagonal element freezes a coordinate whose bound is active.
    const bool is_bound_active = point[i] >= upper_bounds[i] && negative_gradient[i] > 0;
    if (is_bound_active) hessian[i][i] *= 1e9;
  }
  return equations;
}

/// Returns `point` after one step, limited to 1 per coordinate and projected onto `upper_bounds`.
FitVector apply_damped_step(NormalEquations equations, FitVector point, double damping,
                            const FitVector& upper_bounds) {
  for (std::size_t i = 0; i < point.size(); ++i) equations.hessian[i][i] *= 1 + damping;
  const FitVector step = solve_normal_equations(std::move(equations));
  for (std::size_t i = 0; i < point.size(); ++i) {
    point[i] = std::min(point[i] + std::clamp(step[i], -1.0, 1.0), upper_bounds[i]);
  }
  return point;
}

}  // namespace

std::vector<double> solve_least_squares(const ResidualFunction& compute_residuals,
                                        const std::vector<double>& upper_bounds) {
  constexpr int max_iteration_count = 25;
  constexpr double min_relative_improvement = 1e-3;
  FitVector point(upper_bounds.size());
  FitVector residuals = compute_residuals(point);
  for (int iteration = 0; iteration < max_iteration_count; ++iteration) {
    const double loss = compute_robust_loss(point, residuals);
    const NormalEquations equations =
        build_normal_equations(compute_residuals, point, residuals, upper_bounds);
    for (const double damping : {0.0, 0.03, 0.3, 3.0}) {
      FitVector next_point = apply_damped_step(equations, point, damping, upper_bounds);
      FitVector next_residuals = compute_residuals(next_point);
      if (compute_robust_loss(next_point, next_residuals) >= loss) continue;
      point = std::move(next_point);
      residuals = std::move(next_residuals);
      break;
    }
    if (compute_robust_loss(point, residuals) >= loss * (1 - min_relative_improvement)) break;
  }
  return point;
}

}  // namespace flitwise
