#include "flitwise/study/validation/benchmark_log.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <format>
#include <iterator>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "flitwise/config/files.hpp"
#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

using LogTokens = std::vector<std::string>;

/// The tolerance covers the log's rounding: two decimals for bandwidths, and about five significant
/// digits for times.
bool is_within_log_precision(double logged_GBps, double exact_GBps) {
  return std::abs(logged_GBps - exact_GBps) <= 0.012 + 0.005 * exact_GBps;
}

/// Returns `std::nullopt` unless `tokens[index]` exists and is a number of magnitude below 1e15.
std::optional<double> parse_number_token(const LogTokens& tokens, std::size_t index) {
  if (index >= tokens.size()) return std::nullopt;
  double value = 0;
  const char* token_end = tokens[index].data() + tokens[index].size();
  const auto [parse_end, error] = std::from_chars(tokens[index].data(), token_end, value);
  if (error != std::errc{} || parse_end != token_end || !(std::abs(value) < 1e15)) {
    return std::nullopt;
  }
  return value;
}

/// The result is out of range if `keyword` is absent or is the last token.
std::size_t find_index_after(const LogTokens& tokens, const char* keyword) {
  return std::ranges::find(tokens, keyword) - tokens.begin() + 1;
}

std::optional<int> parse_count_after(const LogTokens& tokens, const char* keyword) {
  const auto number = parse_number_token(tokens, find_index_after(tokens, keyword));
  if (!number || *number < 0 || *number > 1e6) return std::nullopt;
  return static_cast<int>(*number);
}

/// Returns the first collective whose name is a substring of `text`, ignoring case and
/// non-alphabetic characters, as in "all_gather_perf" or "nccl-allgather.log".
std::optional<Collective> find_collective_in_text(std::string text) {
  std::erase_if(text, [](unsigned char character) { return std::isalpha(character) == 0; });
  for (std::size_t index = 0; index < get_collective_names().size(); ++index) {
    std::string name = get_collective_names()[index];
    std::erase(name, '_');
    if (to_lower_case(text).contains(name)) return static_cast<Collective>(index);
  }
  return std::nullopt;
}

/// The state accumulated from the lines of one run.
struct LoggedRunParser {
  LoggedRun run;
  /// Collective parsed from a program name that ends in "_perf".
  std::optional<Collective> program_kind;
  std::set<std::string> host_names;
  int min_rank_count = 0;
  /// The next three members come from the row with the highest algbw.
  double algbw_GBps = 0;
  double busbw_GBps = 0;
  /// Columns between "type" and "time": reduction operator and root, if present.
  LogTokens option_columns;

  void parse_header(const LogTokens& tokens) {
    if (const auto gpu_count = parse_count_after(tokens, "ngpus")) {
      const int thread_count = std::min(parse_count_after(tokens, "nthread").value_or(1), 1024);
      min_rank_count = std::max(min_rank_count, *gpu_count * thread_count);
      run.launch = *gpu_count > 1 ? LaunchMode::single_thread : LaunchMode::per_gpu;
    }
    if (const auto rank = parse_count_after(tokens, "rank");
        rank && parse_count_after(tokens, "pid")) {
      min_rank_count = std::max(min_rank_count, *rank + 1);
      const std::size_t host_index = find_index_after(tokens, "on");
      if (host_index < tokens.size()) host_names.insert(tokens[host_index]);
    }
    for (const std::string& token : tokens) {
      if (token.ends_with("_perf")) {
        program_kind = find_collective_in_text(token.substr(token.rfind('/') + 1));
      }
    }
  }

  /// Returns false if `tokens` is not a data row. The column layout depends on the benchmark
  /// version, so the time column is identified by the relation algbw = size / time.
  bool try_parse_row(const LogTokens& tokens) {
    const auto size = parse_number_token(tokens, 0);
    if (!size || *size < 0 || !parse_number_token(tokens, 1) || parse_number_token(tokens, 2)) {
      return false;
    }
    for (std::size_t column = 3; column <= 5; ++column) {
      const auto time_us = parse_number_token(tokens, column);
      const auto algbw = parse_number_token(tokens, column + 1);
      const auto busbw = parse_number_token(tokens, column + 2);
      if (!time_us || !algbw || !busbw || *time_us <= 0) continue;
      if (!is_within_log_precision(*algbw, *size / *time_us / 1e3)) continue;
      if (*size > 0) run.rows.push_back({static_cast<Bytes>(*size), from_seconds(*time_us * 1e-6)});
      if (*algbw >= algbw_GBps) {
        algbw_GBps = *algbw;
        busbw_GBps = *busbw;
        option_columns.assign(tokens.begin() + 3,
                              tokens.begin() + static_cast<std::ptrdiff_t>(column));
      }
      return true;
    }
    return false;
  }

  /// True if `option_columns` and the ratio busbw / algbw are consistent with `kind`.
  bool is_consistent_with(Collective kind) const {
    const bool has_operator = !option_columns.empty() && !parse_number_token(option_columns, 0) &&
                              option_columns[0] != "none";
    const bool has_root =
        !option_columns.empty() &&
        parse_number_token(option_columns, option_columns.size() - 1).value_or(-1) >= 0;
    const bool is_rooted = kind == Collective::broadcast || kind == Collective::reduce;
    const bool is_reduction = kind == Collective::all_reduce ||
                              kind == Collective::reduce_scatter || kind == Collective::reduce;
    return has_operator == is_reduction && has_root == is_rooted && has_matching_bus_factor(kind);
  }

  bool has_matching_bus_factor(Collective kind) const {
    return is_within_log_precision(busbw_GBps,
                                   algbw_GBps * compute_bus_factor(kind, run.rank_count));
  }
};

/// Uses, in order of precedence: the program name, the columns, `hints.kind` and the name of
/// `file`.
Collective identify_collective(const LoggedRunParser& parser, const LogHints& hints,
                               const std::filesystem::path& file) {
  if (parser.program_kind) return *parser.program_kind;
  std::vector<Collective> candidates;
  for (std::size_t index = 0; index < get_collective_names().size(); ++index) {
    const auto kind = static_cast<Collective>(index);
    if (parser.is_consistent_with(kind)) candidates.push_back(kind);
  }
  if (candidates.size() == 1) return candidates.front();
  for (const auto hint : {hints.kind, find_collective_in_text(file.filename().string())}) {
    if (hint && (candidates.empty() || std::ranges::contains(candidates, *hint))) return *hint;
  }
  throw InputError(parser.run.location,
                   "cannot determine the collective from the log's columns; specify --op");
}

LoggedRun finalize_logged_run(LoggedRunParser parser, const LogHints& hints,
                              const std::filesystem::path& file) {
  LoggedRun& run = parser.run;
  run.rank_count = hints.rank_count.value_or(parser.min_rank_count);
  run.host_count = std::max(1, static_cast<int>(parser.host_names.size()));
  if (run.rank_count < 2) {
    throw InputError(run.location,
                     std::format("expected at least 2 ranks, found {}; include the log's \"Rank\" "
                                 "lines, or specify --ranks",
                                 run.rank_count));
  }
  run.kind = identify_collective(parser, hints, file);
  if (!parser.has_matching_bus_factor(run.kind)) {
    throw InputError(run.location,
                     std::format("busbw / algbw is {:.3f}, but {} on {} ranks implies {:.3f}; "
                                 "specify the correct --op and --ranks",
                                 parser.busbw_GBps / parser.algbw_GBps, get_name(run.kind),
                                 run.rank_count, compute_bus_factor(run.kind, run.rank_count)));
  }
  return std::move(run);
}

/// Splits `line` into lower-case tokens. Removes comment markers and any mpirun or srun prefix,
/// such as "[1,0]<stdout>:" or "0:".
LogTokens tokenize_log_line(std::string line) {
  std::ranges::replace(line, '#', ' ');
  constexpr std::string_view mpi_tag = "<stdout>:";
  if (const auto offset = line.find(mpi_tag); offset != std::string::npos) {
    line.erase(0, offset + mpi_tag.size());
  }
  std::istringstream stream(to_lower_case(line));
  LogTokens tokens{std::istream_iterator<std::string>(stream), {}};
  if (!tokens.empty() && tokens.front().ends_with(':')) tokens.erase(tokens.begin());
  return tokens;
}

bool is_run_header(const LogTokens& tokens) {
  return parse_count_after(tokens, "nthread") || std::ranges::contains(tokens, "starting:") ||
         (parse_count_after(tokens, "rank") && parse_count_after(tokens, "pid"));
}

}  // namespace

std::vector<LoggedRun> read_benchmark_log(const std::filesystem::path& file,
                                          const LogHints& hints) {
  constexpr std::size_t max_file_size = std::size_t{64} << 20;
  std::istringstream lines(read_text_file(file, max_file_size));
  std::vector<LoggedRun> runs;
  LoggedRunParser parser;
  bool is_after_footer = false;
  std::string line;
  for (int line_number = 1; std::getline(lines, line); ++line_number) {
    const LogTokens tokens = tokenize_log_line(line);
    if (!parser.run.rows.empty() && (is_after_footer || is_run_header(tokens))) {
      runs.push_back(finalize_logged_run(std::exchange(parser, {}), hints, file));
    }
    if (parser.run.rows.empty()) parser.run.location = {file.string(), line_number, 1};
    is_after_footer = std::ranges::contains(tokens, "avg") && std::ranges::contains(tokens, "bus");
    const bool is_closing_banner = std::ranges::contains(tokens, "concluded:");
    if (!parser.try_parse_row(tokens) && !is_closing_banner) parser.parse_header(tokens);
  }
  if (!parser.run.rows.empty()) runs.push_back(finalize_logged_run(std::move(parser), hints, file));
  if (runs.empty()) {
    throw InputError({file.string()},
                     "found no row with the columns size, count, type, time, algbw and busbw; "
                     "expected the UTF-8 output of nccl-tests or rccl-tests");
  }
  return runs;
}

}  // namespace flitwise
