#include "flitwise/workload/delay.hpp"

#include <utility>

namespace flitwise {
namespace {

class DelayOperation final : public Operation {
 public:
  explicit DelayOperation(Time duration) : duration_(duration) {}

  void start(Runtime& runtime, Action done) override {
    runtime.scheduler.after(duration_, std::move(done));
  }
  void report(OpResult& /*result*/) const override {}
  std::unique_ptr<Operation> make_scaled_copy(const WorkScale& scale) const override {
    return std::make_unique<DelayOperation>(scale.scale_time(duration_));
  }

 private:
  Time duration_;
};

}  // namespace

std::unique_ptr<Operation> read_delay(const std::string& /*op*/, const Value& spec,
                                      const Machine& /*machine*/) {
  return std::make_unique<DelayOperation>(spec.allow({"duration"}).at("duration").time());
}

}  // namespace flitwise
