#include "flitwise/fabric/fabric.hpp"

namespace flitwise {

void Fabric::schedule_faults(Scheduler& scheduler, const std::vector<Fault>& faults) {
  for (const Fault& fault : faults) {
    if (fault.at == Time{}) {
      apply_fault(fault);
    } else {
      scheduler.at(fault.at, [this, fault] { apply_fault(fault); });
    }
  }
}

}  // namespace flitwise
