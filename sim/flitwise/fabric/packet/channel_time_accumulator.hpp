#pragma once

#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/packet/channel.hpp"

namespace flitwise {

/// Converts one channel's flit counters to time, across changes of its flit period.
class ChannelTimeAccumulator {
 public:
  /// Adds the slots that `channel` has used since the previous call, at its current flit period.
  /// Call before the period changes and before `make_report`.
  void accumulate_time(const Channel& channel);
  /// Builds the report for a run that ends at `end_time`.
  ChannelReport make_report(Channel& channel, Time end_time) const;

 private:
  struct Total {
    double slots = 0;
    double picoseconds = 0;
  };

  Total busy_;
  Total payload_;
  Total overhead_;
  Total replay_;
  Total credit_stall_;
};

}  // namespace flitwise
