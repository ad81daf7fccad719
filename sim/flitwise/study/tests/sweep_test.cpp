#include "flitwise/study/sweep/sweep.hpp"

#include <gmock/gmock.h>

#include <cstddef>
#include <filesystem>
#include <format>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/input_errors.hpp"
#include "support/scenarios.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> read_axis_labels(const std::string& values_yaml) {
  return read_sweep_axis("x", Value::parse(values_yaml), 1000).labels;
}

TEST(SweepAxis, RangeExpansionPreservesUnits) {
  EXPECT_THAT(read_axis_labels("{from: 32, to: 0.25 KiB, factor: 2}"),
              ElementsAre("32 B", "64 B", "128 B", "256 B"));
  EXPECT_THAT(read_axis_labels("{from: 1e-12, to: 1e-6, points: 3, scale: log}"),
              ElementsAre("1e-12", "1e-09", "1e-06"));
  EXPECT_THAT(read_axis_labels("{from: 1 us, to: 0 ns, step: 400 ns}"),
              ElementsAre("1000 ns", "600 ns", "200 ns"));
  EXPECT_THAT(read_axis_labels("{from: 8 Gb/s, to: 2 GB/s, points: 3}"),
              ElementsAre("1 GB/s", "1.5 GB/s", "2 GB/s"));
  EXPECT_THAT(read_axis_labels("{from: 0.1, to: 0.3, step: 0.1}"),
              ElementsAre("0.1", "0.2", "0.3"));
}

TEST(SweepAxis, RoundsOnlyInexactPointsToShortDecimals) {
  EXPECT_THAT(read_axis_labels("{from: 1, to: 10, points: 3, scale: log}"),
              ElementsAre("1", "3.16", "10"));
  EXPECT_THAT(read_axis_labels("{from: 256, to: 1048576, points: 3, scale: log}"),
              ElementsAre("256", "16384", "1048576"));
  EXPECT_THAT(read_axis_labels("{from: 512 B, to: 2 MiB, factor: 64}"),
              ElementsAre("512 B", "32 KiB", "2 MiB"));
  EXPECT_EQ(read_axis_labels("{from: 1, to: 1.001, points: 998, scale: log}").size(), 998U);
}

TEST(SweepAxis, LabelsMapsByNameOrDistinguishingEntries) {
  EXPECT_THAT(read_axis_labels("[{name: a, x: 1}, {name: b, x: 1}]"), ElementsAre("a", "b"));
  EXPECT_THAT(read_axis_labels("[{name: a, x: 1, y: 1}, {name: a, x: 1, y: 2}]"),
              ElementsAre("{name: a, y: 1}", "{name: a, y: 2}"));
}

TEST(Study, FlattensNestedKeysToDottedPaths) {
  const Study study = read_study(Value::parse(
      "{scenario: {}, vary: {errors: {ber: [0, 1e-9], x: {from: 1, to: 3, step: 1}}}}"));
  EXPECT_EQ(study.point_count, 6U);
  EXPECT_EQ(study.format_point(5), "errors.ber=1e-9, errors.x=3");
}

TEST(SweepAxis, RejectsInvalidRanges) {
  const auto get_range_error = [](const std::string& range) {
    return get_input_error([&] { read_axis_labels(range); });
  };
  EXPECT_THAT(get_range_error("{from: 0, to: 1, factor: 2}"), HasSubstr("zero"));
  EXPECT_THAT(get_range_error("{from: 1 ns, to: 5 B, points: 3}"), HasSubstr("same dimension"));
  EXPECT_THAT(get_range_error("{from: 1, to: 5}"), HasSubstr("one of"));
  EXPECT_THAT(get_range_error("{from: 1, to: 5, step: 0}"), HasSubstr("increment is zero"));
  EXPECT_THAT(get_range_error("{from: 1, to: 1e15, step: 1}"), HasSubstr("limit of 1000"));
}

TEST(Shard, IsDetectedFromLauncherEnvironment) {
  const auto detect_shard = [](std::map<std::string, const char*> variables) {
    const Shard shard = detect_launcher_shard([&](const char* name) { return variables[name]; });
    return std::format("{}/{}", shard.index, shard.count);
  };
  EXPECT_EQ(detect_shard({}), "0/1");
  EXPECT_EQ(detect_shard({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}}), "0/1");
  EXPECT_EQ(detect_shard({{"SLURM_PROCID", "2"}, {"SLURM_STEP_NUM_TASKS", "4"}}), "2/4");
  EXPECT_EQ(detect_shard({{"SLURM_PROCID", "1"},
                          {"SLURM_STEP_NUM_TASKS", "2"},
                          {"OMPI_COMM_WORLD_RANK", "5"},
                          {"OMPI_COMM_WORLD_SIZE", "8"}}),
            "5/8");
  std::map<std::string, const char*> job_array_variables{{"SLURM_ARRAY_TASK_ID", "14"},
                                                         {"SLURM_ARRAY_TASK_MIN", "10"},
                                                         {"SLURM_ARRAY_TASK_MAX", "16"},
                                                         {"SLURM_ARRAY_TASK_STEP", "2"},
                                                         {"SLURM_ARRAY_TASK_COUNT", "4"},
                                                         {"PMI_RANK", "1"},
                                                         {"PMI_SIZE", "3"}};
  EXPECT_EQ(detect_shard(job_array_variables), "7/12");
  job_array_variables["SLURM_ARRAY_TASK_COUNT"] = "3";
  EXPECT_THAT(get_input_error([&] { detect_shard(job_array_variables); }), HasSubstr("gaps"));
}

class SweepTest : public testing::Test {
 protected:
  SweepResult run_study(const std::string& directory_name, Shard shard = {}, int thread_count = 0) {
    Runner runner(thread_count);
    return run_sweep(read_study(study), {directory.get_path() / directory_name, shard, "1.2.3"},
                     runner);
  }

  /// Returns the mean and the confidence interval of `time_ns` for each point.
  static std::vector<std::optional<double>> get_time_statistics(const SweepResult& result) {
    std::vector<std::optional<double>> statistics;
    for (const SeedSummary& point : result.points) {
      statistics.insert(statistics.end(),
                        {point.metrics[Metric::time_ns].mean, point.metrics[Metric::time_ns].ci95});
    }
    return statistics;
  }

  TempDirectory directory;
  std::string topology_file =
      directory.write_file("pair.yaml", Value::parse(pair_topology).at("topology").to_yaml());
  Value study = Value::load(directory.write_file("study.yaml", R"(
scenario:
  topology: pair.yaml
  workload: [{op: read, from: gpu0, to: gpu1, size: 256 KiB}]
seeds: 3
vary:
  errors.ber: [0, 1e-5, 1e-2]
  workload.0.payload: [64 B, 256 B]
  topology.links.0.count: [1, 2])"));
};

TEST_F(SweepTest, SimulatesEachPointAndRecordsFailedRuns) {
  const SweepResult result = run_study("out");
  ASSERT_EQ(result.points.size(), 12U);
  const double expected_GBps[] = {16, 32, 20.0 * 16 / 17, 40.0 * 16 / 17};
  for (std::size_t point = 0; point < 4; ++point) {
    const SampleMean error_free_goodput = result.points[point].metrics[Metric::goodput_GBps];
    EXPECT_NEAR(error_free_goodput.mean.value_or(0) / expected_GBps[point], 1, 0.02);
    EXPECT_EQ(error_free_goodput.ci95, 0);
    EXPECT_GT(result.points[4 + point].metrics[Metric::goodput_GBps].ci95, 0);
    EXPECT_EQ(result.points[8 + point].failed_run_count, 3U);
    EXPECT_THAT(result.points[8 + point].failure, HasSubstr("no route"));
  }
}

TEST_F(SweepTest, ResultsAreInvariantUnderThreadingShardingAndResumption) {
  const auto expected = get_time_statistics(run_study("serial", {}, 1));
  EXPECT_EQ(get_time_statistics(run_study("parallel", {}, 2)), expected);
  EXPECT_EQ(run_study("sharded", {1, 2}).missing_run_count, 18U);
  EXPECT_EQ(get_time_statistics(run_study("sharded", {0, 2})), expected);

  const auto log_path = directory.get_path() / "serial/runs/task0.tsv";
  std::filesystem::resize_file(log_path, file_size(log_path) / 2);
  const SweepResult resumed = run_study("serial");
  EXPECT_THAT(resumed.executed_run_count, testing::AllOf(testing::Gt(0U), testing::Lt(36U)));
  EXPECT_EQ(get_time_statistics(resumed), expected);
  EXPECT_EQ(run_study("serial").executed_run_count, 0U);
}

TEST_F(SweepTest, RejectsIncompatibleOutputDirectory) {
  run_study("out");
  const std::string original_log = read_file(directory.get_path() / "out/runs/task0.tsv");
  write_file(topology_file,
             Value::load(topology_file).with_override("links.0.latency=1us").to_yaml());
  EXPECT_THAT(get_input_error([&] { run_study("out"); }), HasSubstr("different study"));
  EXPECT_EQ(read_file(directory.get_path() / "out/runs/task0.tsv"), original_log);

  directory.write_file("unrelated/results.csv", "a,b\n");
  EXPECT_THAT(get_input_error([&] { run_study("unrelated"); }), HasSubstr("no sweep.yaml"));
  directory.write_file("future/sweep.yaml", "format: 2\n");
  EXPECT_THAT(get_input_error([&] { run_study("future"); }), HasSubstr("later release"));
}

TEST_F(SweepTest, ValidatesAllPointsBeforeCreatingOutputDirectory) {
  study = study.with_override("vary.workload.0.payload=[64 B, 512 B]");
  EXPECT_THAT(get_input_error([&] { run_study("out"); }), HasSubstr("workload.0.payload=512 B"));
  EXPECT_FALSE(exists(directory.get_path() / "out"));
}

}  // namespace
}  // namespace flitwise
