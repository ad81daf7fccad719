#include "flitwise/fabric/packet/endpoint/job_table.hpp"

#include <algorithm>
#include <utility>

#include "flitwise/fabric/packet/payload_checker.hpp"

namespace flitwise {

JobId JobTable::add_job(JobState&& job) {
  if (job.stats == nullptr) job.stats = &discarded_stats_;
  const std::uint64_t serial_number = job.serial_number = next_serial_number_++;
  const JobId id = jobs_.insert(std::move(job));
  jobs_[id].packet_template.job = id;
  active_jobs_.emplace_hint(active_jobs_.end(), serial_number, id);
  if (state_.payload_checker != nullptr) state_.payload_checker->open_stream(id, serial_number);
  return id;
}

void JobTable::close_job(JobId id) {
  jobs_[id].is_open = false;
  complete_job_if_drained(id);
}

[[gnu::noinline]] void JobTable::complete_job_if_drained(JobId id) {
  const JobState& job = jobs_[id];
  if (job.is_open || job.outstanding_packets > 0) [[likely]]
    return;
  completed_jobs_.push_back(id);
  state_.request_stop();
}

std::vector<Action> JobTable::take_completion_callbacks() {
  std::ranges::sort(completed_jobs_, {}, [&](JobId id) { return jobs_[id].serial_number; });
  std::vector<Action> callbacks;
  for (const JobId id : completed_jobs_) {
    if (state_.payload_checker != nullptr && !jobs_[id].is_cancelled)
      state_.payload_checker->verify_stream_complete(id);
    callbacks.push_back(std::move(jobs_[id].on_complete));
    active_jobs_.erase(jobs_[id].serial_number);
    jobs_.erase(id);
  }
  completed_jobs_.clear();
  return callbacks;
}

}  // namespace flitwise
