#include "flitwise/core/scheduler.hpp"

#include <gtest/gtest.h>

#include <string>

namespace flitwise {
namespace {

TEST(Scheduler, RunsEventsInTimeOrderWithFifoTieBreak) {
  Scheduler scheduler;
  std::string execution_order;
  scheduler.at(Time{5}, [&] { execution_order += 'b'; });
  scheduler.at(Time{5}, [&] {
    execution_order += 'c';
    scheduler.after(Time{}, [&] { execution_order += 'e'; });
  });
  scheduler.at(Time{5}, [&] { execution_order += 'd'; });
  scheduler.at(Time{4}, [&] { execution_order += 'a'; });
  while (scheduler.run_next_event()) {
  }
  EXPECT_EQ(execution_order, "abcde");
  EXPECT_EQ(scheduler.get_next_event_time(), never);
}

}  // namespace
}  // namespace flitwise
