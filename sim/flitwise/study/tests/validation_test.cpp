#include "flitwise/study/validation/validation.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "flitwise/study/fidelity/probe.hpp"
#include "flitwise/study/validation/calibration.hpp"
#include "flitwise/study/validation/least_squares.hpp"
#include "support/input_errors.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

TEST(Validation, HeldOutErrorIsWithinLimitsInEveryBand) {
  Runner runner;
  for (const BandErrors& errors :
       group_errors_by_band(validate_cases(load_built_in_measurements(), runner))) {
    if (!errors.band->median_limit) continue;
    EXPECT_EQ(errors.is_within_limits(), true)
        << errors.band->name << ": median " << errors.held_out.get_median().value_or(NAN)
        << ", 90th percentile " << errors.held_out.get_quantile(0.9).value_or(NAN);
  }
}

// A regression check of the fit on its training data; it does not validate the model.
TEST(LibraryFit, RefitReproducesBuiltInHopperParameters) {
  std::vector<MeasuredCase> cases = load_built_in_measurements();
  std::erase_if(
      cases, [](const MeasuredCase& measured) { return !measured.machine.starts_with("dgx-h"); });
  Runner runner;
  const std::vector<FittedValue> values = refit_libraries(cases, runner).at("nccl-hopper");
  ASSERT_FALSE(values.empty());
  for (const FittedValue& value : values) {
    EXPECT_NEAR(std::stod(value.fitted_value) / std::stod(value.original_value), 1, 0.15)
        << value.path;
  }
}

TEST(ErrorSummary, GroupWeightIsIndependentOfSampleCount) {
  ErrorSummary errors;
  for (int row = 0; row < 100; ++row) errors.add_error(0.01, "large group");
  errors.add_error(-0.2, "first singleton");
  errors.add_error(0.3, "second singleton");
  EXPECT_EQ(errors.get_median(), 0.2);
  EXPECT_EQ(errors.get_quantile(0.9), 0.3);
  EXPECT_EQ(ErrorSummary().get_median(), std::nullopt);
}

TEST(LeastSquares, IsRobustToOutlierAndRespectsUpperBounds) {
  const auto compute_residuals = [](const std::vector<double>& point) {
    std::vector<double> residuals(20, 100 * (point[0] - 0.5));
    residuals.push_back(100 * (point[0] - 9));
    residuals.push_back(100 * (point[1] - 3));
    return residuals;
  };
  const std::vector<double> solution = solve_least_squares(compute_residuals, {10, 1, 10});
  EXPECT_NEAR(solution[0], 0.5, 0.01);
  EXPECT_EQ(solution[1], 1);
  EXPECT_EQ(solution[2], 0);
}

const std::string four_rank_header =
    "# nThread 1 nGpus 4 minBytes 8\n#  Rank  3 Group  0 Pid 7 on  box device  3 [0x07] GPU\n";

LoggedRun parse_single_run(const std::string& text, const std::string& file_name = "run.log") {
  const TempDirectory directory;
  const std::vector<LoggedRun> runs = read_benchmark_log(directory.write_file(file_name, text));
  EXPECT_EQ(runs.size(), 1U);
  return runs.front();
}

TEST(BenchmarkLogs, InfersCollectiveFromColumns) {
  for (const auto& [columns, busbw, expected_kind] :
       {std::tuple{"sum", "150.00", Collective::all_reduce},
        {"sum -1", "150.00", Collective::all_reduce},
        {"sum -1", "75.00", Collective::reduce_scatter},
        {"0", "100.00", Collective::broadcast},
        {"none 2", "100.00", Collective::broadcast},
        {"sum 0", "100.00", Collective::reduce}}) {
    const LoggedRun run = parse_single_run(
        four_rank_header +
        std::format("1000000 250000 float {} 10.00 100.00 {} 0\n", columns, busbw));
    EXPECT_EQ(run.kind, expected_kind) << columns;
    EXPECT_EQ(run.rank_count, 4);
    EXPECT_EQ(run.launch, LaunchMode::single_thread);
    EXPECT_EQ(run.rows.at(0).time, std::chrono::microseconds{10});
  }
}

TEST(BenchmarkLogs, AllGatherAndAllToAllRequireDisambiguation) {
  const std::string log = four_rank_header + "1000000 62500 float 10.00 100.00 75.00 N/A\n";
  EXPECT_THAT(get_input_error([&] { parse_single_run(log); }), HasSubstr("--op"));
  EXPECT_EQ(parse_single_run(log, "my-alltoall.txt").kind, Collective::all_to_all);
  EXPECT_EQ(parse_single_run("$ ./build/all_gather_perf -g 4\n" + log).kind,
            Collective::all_gather);
}

TEST(BenchmarkLogs, SkipsNonDataLinesAndSplitsRuns) {
  const std::string run_text =
      four_rank_header +
      "0 0 float sum 1.5 0.00 0.00 N/A\r\nbox:7:7 [0] NCCL INFO Launch\r\n...\r\n"
      "[1,0]<stdout>: 1000000 250000 float sum 10.00 100.00 150.00 2e-07\r\n"
      "2000000 500000 float sum 20.\r\n# Avg bus bandwidth : 75\r\n";
  const TempDirectory directory;
  const auto runs =
      read_benchmark_log(directory.write_file("two.log", "\xEF\xBB\xBF" + run_text + run_text));
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[1].rows.size(), 1U);
  EXPECT_THAT(get_input_error([&] { parse_single_run("hello\n"); }), HasSubstr("nccl-tests"));
}

/// Returns a synthetic 8-rank all-reduce run: the simulated times on `topology`, multiplied by
/// `slowdown`.
LoggedRun make_synthetic_run(const Value& topology, double slowdown = 1,
                             Fidelity fidelity = Fidelity::flow) {
  const CollectiveBenchmark bench = make_collective_benchmark(read_machine(topology), {});
  LoggedRun run{.rank_count = 8};
  const auto probe_cache = std::make_shared<ProbeCache>();
  for (Bytes size = 1024; size <= Bytes{4} << 30; size *= 4) {
    const Time time =
        Observation{bench, {.size = size}}.simulate_collective(fidelity, probe_cache).time;
    run.rows.push_back({size, from_seconds(slowdown * to_seconds(time))});
  }
  return run;
}

TEST(Calibration, ReproducesTimesOfSyntheticLog) {
  const LoggedRun run = make_synthetic_run(
      Value::parse("{extend: dgx-a100, library: {duty: 0.85, protocols: {ll: {start: 14 us}}}}"));
  Runner runner;
  const Calibration result = calibrate_library({Value::of_text("dgx-a100"), {run}}, runner);
  const Value calibrated_topology = Value::parse(
      format_calibrated_topology(Value::parse("extend: dgx-a100"), result.values, "a: log"));
  const LoggedRun calibrated_run = make_synthetic_run(calibrated_topology, 1, Fidelity::automatic);
  for (std::size_t row = 0; row < run.rows.size(); ++row) {
    EXPECT_EQ(calibrated_run.rows[row].time, result.rows[row].fitted_time);
    EXPECT_NEAR(to_us(calibrated_run.rows[row].time) / to_us(run.rows[row].time), 1, 0.06) << row;
  }
  EXPECT_EQ(std::ranges::count(result.rows, false, &CalibratedRow::fitted), 4);
}

TEST(Calibration, RejectsImplausiblyLowAndHighBandwidth) {
  const Value topology = Value::of_text("dgx-a100");
  const auto get_calibration_error = [&](double slowdown) {
    Runner runner;
    return get_input_error(
        [&] { calibrate_library({topology, {make_synthetic_run(topology, slowdown)}}, runner); });
  };
  EXPECT_THAT(get_calibration_error(2), HasSubstr("appears faulty"));
  EXPECT_THAT(get_calibration_error(0.5),
              HasSubstr("exceeds the link bandwidth bound of dgx-a100"));
}

TEST(Calibration, FitToMeasuredAllReducePredictsOtherCollectives) {
  const char* samples_path = std::getenv("FLITWISE_SAMPLES");
  if (samples_path == nullptr) GTEST_SKIP() << "FLITWISE_SAMPLES is not set";
  const std::filesystem::path directory = std::filesystem::path(samples_path) / "nccl-tests";
  for (const auto& file : std::filesystem::directory_iterator(directory)) {
    EXPECT_EQ(read_benchmark_log(file).size(), 1U) << file;
  }
  CalibrationInput input{Value::of_text("dgx-a100"),
                         read_benchmark_log(directory / "a100x8_allreduce_old.log")};
  for (const char* name : {"allgather", "broadcast", "alltoall"}) {
    input.held_out_runs.push_back(
        read_benchmark_log(directory / std::format("a100x8_{}_old.log", name)).front());
  }
  Runner runner;
  for (const CalibratedRow& row : calibrate_library(input, runner).rows) {
    if (row.size < 128 << 20) continue;
    EXPECT_NEAR(to_us(row.fitted_time) / to_us(row.measured_time), 1, 0.08)
        << row.log_path << " " << row.size;
  }
}

}  // namespace
}  // namespace flitwise
