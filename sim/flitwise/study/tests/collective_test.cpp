#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/collective/bound.hpp"
#include "flitwise/collective/msccl.hpp"
#include "flitwise/collective/tuner.hpp"
#include "flitwise/collective/verifier.hpp"
#include "flitwise/config/catalog.hpp"
#include "flitwise/study/collective/collective_sweep.hpp"
#include "support/input_errors.hpp"
#include "support/scenarios.hpp"
#include "support/temp_directory.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

/// Records a test failure if the run does not complete.
RunResult simulate_collectives(const std::string& topology, const std::string& operations,
                               const std::string& fidelity = "flow") {
  RunResult result = simulate_yaml(std::format("{{topology: {}, fidelity: {}, workload: [{}]}}",
                                               topology, fidelity, operations));
  EXPECT_EQ(result.failure, "");
  return result;
}

double measure_collective_us(const std::string& topology, const std::string& operations,
                             const std::string& fidelity = "flow") {
  return to_us(simulate_collectives(topology, operations, fidelity).time);
}

/// The payload rate of a 20 GB/s link with 128 B payloads and 16 B headers.
constexpr double nvlink1_sm_bytes_per_us = 20e3 * 128 / 144;
const std::string ring_of_200_gpus = "{generate: ring, size: 200, gpu: p100, protocol: nvlink1}";

// The lower bound is one read and one write at the published HBM bandwidth of 732 GB/s. The upper
// bound is a regression check of the fitted HBM efficiency.
TEST(Collectives, SingleRankCollectiveIsBoundByHbmBandwidth) {
  const double peak_rate_us = 2.0 * (1 << 30) / 732e3;
  const double time_us =
      measure_collective_us("dgx1-p100", "{op: all_reduce, size: 1 GiB, gpus: gpu0}");
  EXPECT_GT(time_us, peak_rate_us);
  EXPECT_LT(time_us, 1.5 * peak_rate_us);
}

TEST(Collectives, IdealRingAllReduceMatchesClosedForm) {
  const std::string op = "{op: all_reduce, size: 256 MiB, algorithm: ring, library: ideal}";
  const double expected_us = 2.0 * 7 / 8 * (256 << 20) / (4 * nvlink1_sm_bytes_per_us);
  for (const char* fidelity : {"flow", "packet"}) {
    EXPECT_NEAR(measure_collective_us("dgx1-p100", op, fidelity) / expected_us, 1, 1e-3)
        << fidelity;
  }
  const double step_us = (256 << 20) / 200.0 / (2 * nvlink1_sm_bytes_per_us) + 0.030;
  EXPECT_NEAR(measure_collective_us(ring_of_200_gpus, op) / (2 * 199 * step_us), 1, 1e-3);
}

TEST(Collectives, RingTrafficVolumeMatchesClosedFormAtUnalignedSizes) {
  for (const Bytes size : {1'000'003, 33'554'431, 777'777'777}) {
    const RunResult result = simulate_collectives(
        "dgx1-v100",
        std::format("{{op: all_reduce, size: {}, algorithm: ring, protocol: simple}}", size));
    // Each of the 14 steps of 8 ranks in 6 rings rounds its size up by less than 1 byte.
    EXPECT_GE(result.fabric.bytes_delivered, 14 * size);
    EXPECT_LE(result.fabric.bytes_delivered, 14 * size + 14 * 8 * 6);
  }
}

TEST(Collectives, CutSetBoundMatchesClosedForm) {
  const auto compute_bound_GBps = [](const char* machine, int node_count, Collective kind) {
    const CollectiveBenchmark bench =
        make_collective_benchmark(read_cluster(Value::of_text(machine), node_count), {});
    return compute_collective_bound(*bench.communicator, kind) / 1e9;
  };
  // Each of the 8 P100 GPUs has 4 links of 20 GB/s.
  EXPECT_NEAR(compute_bound_GBps("dgx1-p100", 1, Collective::broadcast), 80, 1e-6);
  EXPECT_NEAR(compute_bound_GBps("dgx1-p100", 1, Collective::all_gather), 80 / (7.0 / 8), 1e-6);
  EXPECT_NEAR(compute_bound_GBps("dgx1-p100", 1, Collective::all_reduce), 80 / (2 * 7.0 / 8), 1e-6);
  // With in-switch reduction, each H100 sends the array once over 18 links of 25 GB/s.
  EXPECT_NEAR(compute_bound_GBps("dgx-h100", 1, Collective::all_reduce), 450, 1e-6);
  // Each of the 3 nodes has 8 NICs of 50 GB/s.
  EXPECT_NEAR(compute_bound_GBps("dgx-h100", 3, Collective::all_reduce), 400 / (2 * 2.0 / 3), 1e-6);
}

/// The algorithm table of docs/collectives.md. NVLS support depends on the machine.
std::map<Algorithm, std::vector<Collective>> make_algorithm_support_table(
    const std::vector<Collective>& nvls_kinds) {
  using enum Collective;
  const std::vector all_kinds{all_reduce, all_gather, reduce_scatter,
                              broadcast,  reduce,     all_to_all};
  return {{Algorithm::automatic, all_kinds},
          {Algorithm::ring, {all_reduce, all_gather, reduce_scatter, broadcast, reduce}},
          {Algorithm::tree, {all_reduce}},
          {Algorithm::halving_doubling, {all_reduce, all_gather, reduce_scatter}},
          {Algorithm::direct, all_kinds},
          {Algorithm::hierarchical, {all_reduce, all_gather, reduce_scatter}},
          {Algorithm::nvls, nvls_kinds}};
}

TEST(Collectives, ExactlyDocumentedCombinationsRunAndRespectCutSetBound) {
  using enum Collective;
  struct TestCase {
    const char* machine;
    int node_count;
    std::vector<Collective> nvls_kinds;
  };
  const TestCase cases[] = {
      {"dgx1-v100", 1, {}},          {"dgx-h100", 1, {all_reduce, all_gather, reduce_scatter}},
      {"dgx-h100", 3, {all_reduce}}, {"frontier-mi250x", 1, {}},
      {"power9-ac922", 1, {}},       {"dgx1-p100", 2, {}}};
  for (const auto& [machine, node_count, nvls_kinds] : cases) {
    const CollectiveBenchmark bench =
        make_collective_benchmark(read_cluster(Value::of_text(machine), node_count), {})
            .replace_library(Value::of_text("ideal"));
    const auto support_table = make_algorithm_support_table(nvls_kinds);
    ASSERT_EQ(support_table.size(), get_algorithm_names().size());
    for (const auto& [algorithm, supported_kinds] : support_table) {
      for (std::size_t kind = 0; kind < get_collective_names().size(); ++kind) {
        const CollectiveSpec spec{static_cast<Collective>(kind), 1'000'000'007, 1, algorithm};
        SCOPED_TRACE(std::format("{} x {}: {} {}", node_count, machine, get_name(algorithm),
                                 get_name(spec.kind)));
        if (!std::ranges::contains(supported_kinds, spec.kind)) {
          EXPECT_THAT(get_input_error([&] { choose_kernel(*bench.communicator, spec); }),
                      HasSubstr("algorithm " + get_name(algorithm)));
          continue;
        }
        const RunResult result = simulate(make_collective_scenario(bench, spec, {Fidelity::flow}));
        EXPECT_EQ(result.failure, "");
        EXPECT_GE(to_seconds(result.time),
                  static_cast<double>(spec.size) /
                      compute_collective_bound(*bench.communicator, spec.kind));
      }
    }
  }
}

/// Returns folded time / unfolded time, and checks that both runs transfer the same data volume.
double measure_folding_time_ratio(const std::string& topology, const std::string& op) {
  const RunResult folded = simulate_collectives(topology, "{" + op + ", fold: true}");
  const RunResult unfolded = simulate_collectives(topology, "{" + op + ", fold: false}");
  EXPECT_TRUE(get_detail<bool>(folded.ops.front(), "folded")) << op;
  EXPECT_FALSE(get_detail<bool>(unfolded.ops.front(), "folded")) << op;
  EXPECT_NEAR(static_cast<double>(folded.fabric.bytes_delivered) /
                  static_cast<double>(unfolded.fabric.bytes_delivered),
              1, 1e-3);
  return to_us(folded.time) / to_us(unfolded.time);
}

TEST(Collectives, FoldedRingIsWithinThreePercentOfUnfolded) {
  for (const char* op : {"op: all_reduce, size: 1 GiB", "op: all_gather, size: 64 KiB"}) {
    EXPECT_NEAR(measure_folding_time_ratio(ring_of_200_gpus, op), 1, 0.03) << op;
  }
}

TEST(Collectives, FoldedPipelineIsWithinFivePercentOfUnfolded) {
  const std::string cluster = "{generate: cluster, node: dgx-h100, nodes: 3}";
  for (const auto& [topology, op] : std::vector<std::pair<std::string, std::string>>{
           {"dgx-a100", "op: broadcast, size: 1 GiB"},
           {"dgx-a100", "op: broadcast, size: 128 MiB"},
           {"dgx-h100", "op: all_reduce, size: 1 GiB, algorithm: nvls"},
           {cluster, "op: broadcast, size: 1 GiB"},
           {cluster, "op: all_reduce, size: 128 MiB, algorithm: tree"}}) {
    EXPECT_NEAR(measure_folding_time_ratio(topology, op), 1, 0.05) << op;
  }
}

TEST(Collectives, FlowFidelityIsWithinTwoPercentOfPacketFidelity) {
  for (const char* machine : {"dgx1-p100", "mi300x-8"}) {
    const std::string op = "{op: reduce_scatter, size: 16 MiB, gpus: 'gpu[0-3]'}";
    EXPECT_NEAR(measure_collective_us(machine, op) / measure_collective_us(machine, op, "packet"),
                1, 0.02)
        << machine;
  }
}

// NCCL on 8 H200 GPUs was observed to use ring LL up to 1 MiB and NVLS from 2 MiB. The observation
// is not held-out data for the assumed tuning values, so this is a regression check, not
// validation.
TEST(Collectives, TunerRegressionKeepsH200NvlsCrossoverSize) {
  const CollectiveBenchmark bench =
      make_collective_benchmark(read_machine(Value::of_text("dgx-h200")), {});
  const KernelChoice choice = choose_kernel(*bench.communicator, {.size = 1 << 20});
  EXPECT_EQ(choice.algorithm, Algorithm::ring);
  EXPECT_EQ(choice.protocol, CollectiveProtocol::ll);
  EXPECT_EQ(choose_kernel(*bench.communicator, {.size = 2 << 20}).algorithm, Algorithm::nvls);
}

TEST(Collectives, ConcurrentCollectivesShareLinkBandwidth) {
  const std::string op = "{op: all_reduce, size: 1 GiB, library: ideal}";
  EXPECT_NEAR(
      measure_collective_us("dgx1-p100", op + ", " + op) / measure_collective_us("dgx1-p100", op),
      2, 0.01);
}

TEST(Collectives, ChannelsReserveSmsFromConcurrentKernel) {
  const std::string gemm = "{op: gemm, gpu: gpu0, shape: [8192, 8192, 8192], dtype: fp16}";
  const RunResult result =
      simulate_collectives("dgx-a100", gemm + ", {op: all_reduce, size: 4 GiB}");
  // The library's 24 channels occupy 24 of the A100's 108 SMs.
  EXPECT_NEAR(to_us(result.ops[0].end.value_or(never)) / measure_collective_us("dgx-a100", gemm),
              108.0 / (108 - 24), 0.1);
}

TEST(Collectives, SwitchReductionRateLimitsNvls) {
  const std::string star =
      "{generate: star, size: 8, gpu: h100, protocol: nvlink4, switch: {reduction_rate: 40 GB/s}}";
  const double expected_us = 8 * 1e9 / 40e3;
  const std::string op = "{op: reduce_scatter, size: 1 GB, algorithm: nvls, library: ideal}";
  EXPECT_NEAR(measure_collective_us(star, op) / expected_us, 1, 1e-3);
}

TEST(Collectives, EachLibraryCostParameterAffectsCompletionTime) {
  const std::string cluster = "{generate: cluster, node: dgx-h100, nodes: 2}";
  const auto measure_us = [&](const std::string& op, const std::string& library) {
    return measure_collective_us(cluster, std::format("{{{}, library: {}}}", op, library));
  };
  const std::string broadcast =
      "op: broadcast, size: 1 GiB, protocol: simple, launch: single-thread";
  const double baseline_us = measure_us(broadcast, "{}");
  for (const char* library :
       {"{duty: 0.1}", "{network_duty: 0.5}", "{payload: 32 B}", "{injection_limit: 50 GB/s}",
        "{channels: 1}", "{launch: {per_gpu: 1 ms}}", "{launch: {stagger: 1 ms}}",
        "{protocols: {simple: {start: 1 ms}}}", "{protocols: {simple: {hop: 1 ms}}}",
        "{protocols: {simple: {network_hop: 1 ms}}}",
        "{protocols: {simple: {channel_rate: 1 GB/s}}}", "{protocols: {simple: {slot: 1 GiB}}}",
        "{protocols: {simple: {payload_share: 0.5}}}",
        "{protocols: {simple: {channel_bytes: 1 GiB}}}"}) {
    EXPECT_GT(measure_us(broadcast, library), baseline_us * 1.01) << library;
  }
  for (const auto& [op, library] :
       {std::pair{"op: all_gather, size: 1 GiB, gpus: 'gpu[0-7]'",
                  "{protocols: {simple: {drift: 1 ms}}}"},
        {"op: all_gather, size: 8 GiB, gpus: 'gpu[0-1]'", "{protocols: {simple: {lockstep: 0 B}}}"},
        {"op: all_reduce, size: 1 GiB, algorithm: nvls", "{protocols: {nvls: {gap: 10 us}}}"},
        {"op: all_reduce, size: 1 GiB, algorithm: nvls", "{multicast_share: 0.5}"}}) {
    EXPECT_GT(measure_us(op, library), measure_us(op, "{}") * 1.01) << library;
  }
  // Each host thread launches on 8 GPUs, and each launch covers 16 peers.
  const std::string all_to_all = "op: all_to_all, size: 1 KiB, launch: single-thread";
  const double launch_bound_us =
      measure_us(all_to_all, "{launch: {per_gpu: 5 us, per_peer: 1 ms}}");
  EXPECT_DOUBLE_EQ(launch_bound_us, 8 * (5 + 16 * 1000));
  EXPECT_GT(launch_bound_us, measure_us(all_to_all, "{}"));
}

TEST(Collectives, SwitchAcksAddOneFlitPerPacketOnlyOnSwitchedPaths) {
  const auto measure_us = [](const char* machine, bool switch_acks) {
    return measure_collective_us(machine,
                                 std::format("{{op: all_reduce, size: 4 GiB, library: {{extend: "
                                             "ideal, switch_acks: {}}}, algorithm: ring}}",
                                             switch_acks));
  };
  EXPECT_NEAR(measure_us("dgx2", true) / measure_us("dgx2", false), 160.0 / 144, 0.002);
  EXPECT_EQ(measure_us("dgx1-v100", true), measure_us("dgx1-v100", false));
}

TEST(Collectives, SingleThreadLaunchTimeBoundsCompletionTime) {
  EXPECT_DOUBLE_EQ(measure_collective_us("dgx-a100",
                                         "{op: all_reduce, size: 8 B, launch: single-thread, "
                                         "library: {launch: {per_gpu: 50 us}}}"),
                   8 * 50);
}

TEST(Collectives, InvalidInputErrorsStateCauseOrRemedy) {
  for (const auto& [op, expected_text] :
       {std::pair{"{op: all_reduce, size: 1 MiB, algorithm: nvls}", "reduction_rate"},
        {"{op: all_to_all, size: 1 MiB, algorithm: ring}", "auto, direct"},
        {"{op: reduce, size: 1 MiB, gpus: [gpu0, gpu0]}", "gpu0 is listed twice"},
        {"{op: reduce, size: 1 MiB, gpus: [gpu0, cpu0]}", "cpu0 is not a GPU"}}) {
    EXPECT_THAT(get_input_error([&] { simulate_collectives("dgx1-p100", op); }),
                HasSubstr(expected_text));
  }
}

TEST(Collectives, AllBuiltInLibrariesParse) {
  const auto names = list_built_in_names(CatalogKind::library);
  EXPECT_THAT(names, testing::IsSupersetOf({"nccl", "ideal"}));
  for (const std::string& name : names) {
    EXPECT_EQ(read_library(Value::of_text(name)).definition.at("name").text(), name);
  }
}

/// An in-place all-reduce on two GPUs, each of which reduces one of the two chunks.
std::string make_two_rank_msccl_xml(const std::string& last_step_type = "r") {
  std::string xml = "<algo name='pair' coll='allreduce' nchunksperloop='2' inplace='1'>\n";
  for (const int rank : {0, 1}) {
    xml += std::format(
        "<gpu id='{0}'><tb id='0' send='{1}' recv='{1}' chan='0'>\n"
        "<step s='0' type='s' srcbuf='i' srcoff='{1}' cnt='1'/>\n"
        "<step s='1' type='rrcs' srcbuf='i' srcoff='{0}' dstbuf='i' dstoff='{0}' cnt='1'/>\n"
        "<step s='2' type='{2}' dstbuf='i' dstoff='{1}' cnt='1'/>\n</tb></gpu>\n",
        rank, 1 - rank, last_step_type);
  }
  return xml + "</algo>\n";
}

TEST(Msccl, TwoRankAllReduceMatchesClosedForm) {
  const TempDirectory directory;
  const std::string op = std::format("{{op: msccl, path: '{}', size: 64 MiB, library: {}}}",
                                     directory.write_file("pair.xml", make_two_rank_msccl_xml()),
                                     "{extend: ideal, protocols: {simple: {slot: 32 MiB}}}");
  const double expected_us = (64 << 20) / nvlink1_sm_bytes_per_us;
  EXPECT_NEAR(measure_collective_us("dgx1-p100", op) / expected_us, 1, 1e-3);
}

TEST(Msccl, InvalidXmlErrorsStateCauseAndSourceLocation) {
  const TempDirectory directory;
  const auto get_load_error = [&](const std::string& xml) {
    return get_input_error([&] { load_msccl(directory.write_file("bad.xml", xml)); });
  };
  EXPECT_THAT(get_load_error(make_two_rank_msccl_xml("nop")), HasSubstr("never receives"));
  EXPECT_THAT(get_load_error(make_two_rank_msccl_xml("recv")), HasSubstr("bad.xml:5:"));
  EXPECT_THAT(get_load_error(make_two_rank_msccl_xml().substr(0, 200)),
              HasSubstr("not well-formed"));
  EXPECT_THAT(get_load_error("<system/>"), HasSubstr("<algo>"));
  EXPECT_THAT(get_load_error("<algo ngpus='two'/>"),
              HasSubstr("bad.xml:1:2: ngpus: \"two\" must be"));
}

class MscclSamples : public testing::Test {
 protected:
  void SetUp() override {
    const char* samples = std::getenv("FLITWISE_SAMPLES");
    if (samples == nullptr) GTEST_SKIP() << "FLITWISE_SAMPLES is not set";
    files.assign_range(std::filesystem::directory_iterator(std::string(samples) + "/msccl-xml"));
    ASSERT_FALSE(files.empty());
  }

  std::vector<std::filesystem::path> files;
};

TEST_F(MscclSamples, VerifierDetectsRemovalOfLastStep) {
  for (const std::filesystem::path& file : files) {
    const Schedule schedule = load_msccl(file).schedule;
    for (std::size_t block = 0; block < schedule.thread_blocks.size(); ++block) {
      Schedule mutated = schedule;
      mutated.thread_blocks[block].steps.back() = {};
      EXPECT_FALSE(verify_schedule(mutated)) << file << ", thread block " << block;
    }
  }
}

// Every sample is bandwidth-optimal: each of n ranks sends (n - 1) / n of the array, and twice that
// in an all-reduce. LL carries 4 data bytes per 8 bytes, and LL128 carries 120 per 128.
TEST_F(MscclSamples, TrafficVolumeAndTimeSatisfyClosedFormBounds) {
  constexpr double a100_bytes_per_us = 12 * 25e3;
  const std::map<CollectiveProtocol, double> expansion_factors{
      {CollectiveProtocol::ll, 8.0 / 4},
      {CollectiveProtocol::ll128, 128.0 / 120},
      {CollectiveProtocol::simple, 1}};
  for (const std::filesystem::path& file : files) {
    SCOPED_TRACE(file.string());
    const MscclProgram program = load_msccl(file);
    ASSERT_TRUE(program.schedule.kind.has_value());
    const double rank_count = program.schedule.rank_count;
    const double traffic_factor =
        (program.schedule.kind == Collective::all_reduce ? 2 : 1) * (rank_count - 1) / rank_count;
    const std::string op = std::format("op: msccl, path: '{}'", file.string());

    const RunResult result = simulate_collectives("dgx-a100", "{" + op + ", size: 1 MiB}");
    const double bytes_per_rank =
        traffic_factor * (1 << 20) * expansion_factors.at(program.protocol);
    EXPECT_NEAR(static_cast<double>(result.fabric.bytes_delivered) / (rank_count * bytes_per_rank),
                1, 1e-3);
    EXPECT_GE(to_us(result.time), bytes_per_rank / a100_bytes_per_us);

    // Without software costs and with large messages, the link rate determines the time. A 128 B
    // payload needs a 16 B header, and a 16 B acknowledgement in the reverse direction.
    const double ideal_us = measure_collective_us(
        "dgx-a100", "{" + op + ", size: 1 GiB, protocol: simple, library: {extend: ideal, " +
                        "protocols: {simple: {slot: 1 GiB}}}}");
    const double send_us = traffic_factor * (1 << 30) / (a100_bytes_per_us * 128 / 160);
    // An unpipelined tree leaves links idle; its upper bound is that ranks send one at a time.
    const bool is_tree = file.filename().string().contains("tree");
    EXPECT_GE(ideal_us / send_us, 0.999);
    EXPECT_LE(ideal_us / send_us, is_tree ? rank_count : 1.01);
  }
}

}  // namespace
}  // namespace flitwise
