#include "flitwise/gpu/gpu_executor.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace flitwise {
namespace {

/// The fabric's HBM traffic can only be measured over a past interval, so the executor samples it
/// this many times per phase.
constexpr double samples_per_phase = 32;
/// The fraction of HBM bandwidth guaranteed to kernels, because real arbiters are starvation-free.
constexpr double min_kernel_hbm_fraction = 0.02;
constexpr std::size_t max_logged_intervals = 64;

void log_interval(KernelLog& log, std::string_view label, Bound bound, Time start, Time end) {
  log.time_bound_by[std::to_underlying(bound)] += end - start;
  auto& intervals = log.intervals;
  if (!intervals.empty() && intervals.back().label == label && intervals.back().end == start) {
    intervals.back().end = end;
  } else if (intervals.size() < max_logged_intervals) {
    intervals.push_back({label, start, end});
  }
}

}  // namespace

double GpuExecutor::KernelState::get_phase_seconds() const {
  return std::max(phases[phase_index].seconds, phases[phase_index].hbm_seconds) / relative_rate;
}

double GpuExecutor::KernelState::get_remaining_phase_seconds() const {
  return (phase_end_progress - progress) / phases[phase_index].work_fraction * get_phase_seconds();
}

double GpuExecutor::KernelState::get_hbm_demand() const {
  if (!has_active_phase()) return 0;
  const Phase& phase = phases[phase_index];
  if (phase.hbm_seconds == 0) return 0;
  return phase.hbm_seconds / std::max(phase.seconds, phase.hbm_seconds);
}

void GpuExecutor::KernelState::update_phase_index() {
  phase_end_progress = 0;
  for (phase_index = 0; has_active_phase(); ++phase_index) {
    phase_end_progress += phases[phase_index].work_fraction;
    if (progress < phase_end_progress && from_seconds(get_remaining_phase_seconds()) > Time{}) {
      return;
    }
    progress = std::max(progress, phase_end_progress);
  }
}

void GpuExecutor::KernelState::advance_progress(Time start, Time end) {
  if (!has_active_phase()) {
    if (launch.log) log_interval(*launch.log, "remote accesses", Bound::link, start, end);
    return;
  }
  const Phase& phase = phases[phase_index];
  if (launch.log) {
    const bool is_hbm_bound = relative_rate < 1 || phase.hbm_seconds > phase.seconds;
    log_interval(*launch.log, phase.label, is_hbm_bound ? Bound::hbm : phase.bound, start, end);
  }
  progress = end - start >= from_seconds(get_remaining_phase_seconds())
                 ? phase_end_progress
                 : progress + phase.work_fraction * to_seconds(end - start) / get_phase_seconds();
  update_phase_index();
}

void GpuExecutor::submit_kernel(KernelLaunch launch, Action on_complete) {
  advance_kernels();
  const auto get_share = [](const KernelState& kernel) { return kernel.launch.reserved_sm_count; };
  const auto position =
      launch.reserved_sm_count == 0 ? kernels_.end() : std::ranges::find(kernels_, 0, get_share);
  kernels_.insert(position,
                  KernelState{std::move(launch), std::move(on_complete), scheduler_.now()});
  reallocate_resources();
}

void GpuExecutor::set_reservation(GpuReservation reservation) {
  if (kernels_.empty()) {
    reservation_ = reservation;
    return;
  }
  advance_kernels();
  reservation_ = reservation;
  reallocate_resources();
}

void GpuExecutor::set_failure_state(bool is_failed) {
  advance_kernels();
  is_failed_ = is_failed;
  reallocate_resources();
}

void GpuExecutor::advance_kernels() {
  const Time now = scheduler_.now();
  if (now > last_update_time_) {
    const Bytes fabric_bytes = fabric_.get_memory_traffic(node_);
    fabric_bytes_per_second_ = running_kernels_.empty()
                                   ? 0
                                   : static_cast<double>(fabric_bytes - last_fabric_bytes_) /
                                         to_seconds(now - last_update_time_);
    last_fabric_bytes_ = fabric_bytes;
    allocate_hbm_bandwidth();
    for (const auto kernel : running_kernels_) kernel->advance_progress(last_update_time_, now);
    last_update_time_ = now;
  }
  for (const auto kernel : running_kernels_) {
    if (kernel->has_active_phase() || kernel->has_pending_remote_accesses) continue;
    scheduler_.at(now, std::move(kernel->on_complete));
    kernels_.erase(kernel);
  }
  running_kernels_.clear();
}

void GpuExecutor::reallocate_resources() {
  allocate_sms();
  allocate_hbm_bandwidth();
  schedule_update();
}

void GpuExecutor::allocate_sms() {
  int free_sms = is_failed_ ? 0 : std::max(1, gpu_.sm_count - reservation_.sms);
  for (auto kernel = kernels_.begin(); kernel != kernels_.end() && free_sms > 0; ++kernel) {
    const int share = kernel->launch.reserved_sm_count;
    const int sm_count = share > 0 ? std::min(share, free_sms) : free_sms;
    if (kernel->planned_sm_count == 0) start_kernel(*kernel);
    if (sm_count != kernel->planned_sm_count) {
      kernel->planned_sm_count = sm_count;
      kernel->phases = kernel->launch.plan_phases(sm_count);
      kernel->update_phase_index();
    }
    free_sms -= kernel->phases[kernel->has_active_phase() ? kernel->phase_index : 0].sm_count;
    running_kernels_.push_back(kernel);
  }
}

void GpuExecutor::start_kernel(KernelState& kernel) {
  if (kernel.launch.log) kernel.launch.log->queue_time += scheduler_.now() - kernel.submit_time;
  if (!kernel.launch.start_remote_accesses) return;
  kernel.has_pending_remote_accesses = true;
  kernel.launch.start_remote_accesses([this, &kernel] {
    kernel.has_pending_remote_accesses = false;
    advance_kernels();
    reallocate_resources();
  });
}

void GpuExecutor::allocate_hbm_bandwidth() {
  const double reserved_fraction = gpu_.hbm.compute_busy_seconds(
      fabric_bytes_per_second_ + reservation_.hbm_bytes_per_second, 0);
  double available_fraction = std::max(min_kernel_hbm_fraction, 1 - reserved_fraction);
  // Water-filling: in ascending order of demand, each kernel receives at most an equal part of the
  // remaining bandwidth.
  if (running_kernels_.size() > 1) {
    std::ranges::stable_sort(running_kernels_, {}, &KernelState::get_hbm_demand);
  }
  auto remaining_kernel_count = static_cast<double>(running_kernels_.size());
  for (const auto kernel : running_kernels_) {
    const double demand = kernel->get_hbm_demand();
    const double allocation = std::min(demand, available_fraction / remaining_kernel_count--);
    kernel->relative_rate = demand > 0 ? allocation / demand : 1;
    available_fraction -= allocation;
  }
}

void GpuExecutor::schedule_update() {
  Time delay = never;
  for (const auto kernel : running_kernels_) {
    if (!kernel->has_active_phase()) {
      if (!kernel->has_pending_remote_accesses) delay = Time{};
      continue;
    }
    double seconds = kernel->get_remaining_phase_seconds();
    if (kernel->get_hbm_demand() > 0) {
      seconds = std::min(seconds, kernel->get_phase_seconds() / samples_per_phase);
    }
    delay = std::min(delay, std::max(from_seconds(seconds), Time{1}));
  }
  ++update_generation_;
  if (delay >= never - scheduler_.now()) return;
  scheduler_.after(delay, [this, generation = update_generation_] {
    if (generation != update_generation_) return;
    advance_kernels();
    reallocate_resources();
  });
}

}  // namespace flitwise
