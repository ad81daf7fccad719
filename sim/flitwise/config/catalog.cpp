#include "flitwise/config/catalog.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>
#include <system_error>
#include <utility>

#include "flitwise/config/built_in_files.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/config/value_node.hpp"

namespace flitwise {
namespace {

struct CatalogKindInfo {
  std::string_view directory;
  std::string_view display_name;
};

CatalogKindInfo get_kind_info(CatalogKind kind) {
  constexpr std::array<CatalogKindInfo, 7> kind_table{{{"protocols/", "protocol"},
                                                       {"topologies/", "machine"},
                                                       {"topologies/devices/gpus/", "gpu"},
                                                       {"topologies/devices/cpus/", "cpu"},
                                                       {"topologies/devices/switches/", "switch"},
                                                       {"topologies/devices/nics/", "nic"},
                                                       {"topologies/libraries/", "library"}}};
  return kind_table.at(std::to_underlying(kind));
}

/// The stem of `file`, or `std::nullopt` if `file` is not in the directory of `kind`.
std::optional<std::string_view> get_built_in_name(CatalogKind kind, const BuiltInFile& file) {
  const std::string_view path = file.path;
  const std::size_t stem_start = path.rfind('/') + 1;
  if (path.substr(0, stem_start) != get_kind_info(kind).directory) return std::nullopt;
  return path.substr(stem_start, path.rfind('.') - stem_start);
}

/// Parses `file` on first use and caches the result. Thread-safe.
Value load_built_in_file(const BuiltInFile& file) {
  static std::mutex mutex;
  static std::map<const BuiltInFile*, Value> cache;
  const std::scoped_lock lock(mutex);
  if (!cache.contains(&file)) {
    cache.emplace(&file, Value::parse(file.text, std::format("<built-in>/{}", file.path)));
  }
  return cache.at(&file);
}

const BuiltInFile* find_built_in_file(CatalogKind kind, std::string_view name) {
  for (const BuiltInFile& file : get_built_in_files()) {
    const auto built_in_name = get_built_in_name(kind, file);
    if (built_in_name && is_same_name(*built_in_name, trim_whitespace(name))) return &file;
  }
  return nullptr;
}

Value load_definition_file(CatalogKind kind, const std::filesystem::path& file) {
  try {
    Value definition = Value::load(file);
    if (!definition.is_map()) {
      definition.fail(std::format("expected a map that defines a {}", get_kind_name(kind)));
    }
    return definition;
  } catch (const InputError& error) {
    const std::string extension = to_lower_case(file.extension().string());
    if (kind != CatalogKind::machine || (extension != ".txt" && extension != ".xml")) throw;
    throw InputError(
        std::format("{}\nTo convert tool output to a topology, run: flitwise import {}",
                    error.what(), quote_text(file.string())));
  }
}

/// Loads the definition that the scalar `reference` names. Built-in names take precedence over
/// file paths.
Value load_named_definition(CatalogKind kind, const Value& reference) {
  const std::string& name = reference.text();
  if (const BuiltInFile* built_in = find_built_in_file(kind, name))
    return load_built_in_file(*built_in);
  const std::filesystem::path file = reference.file_path();
  std::error_code ignored_error;
  if (std::filesystem::exists(file, ignored_error)) return load_definition_file(kind, file);
  if (name.contains('.') || name.contains('/')) {
    reference.fail(
        std::format("file {} does not exist; check the path", quote_text(file.string())));
  }
  reference.fail(std::format("{} is neither a built-in {} nor a file{}", quote_text(name),
                             get_kind_name(kind),
                             format_suggestion(name, list_built_in_names(kind))));
}

Value resolve_extend_chain(CatalogKind kind, const Value& reference, std::size_t depth) {
  if (depth > max_extend_chain) {
    reference.fail(
        std::format("the `extend` chain is cyclic or longer than {} files; remove the cycle or "
                    "shorten the chain",
                    max_extend_chain));
  }
  Value definition = reference.is_scalar() ? load_named_definition(kind, reference) : reference;
  const auto base_reference = definition.find("extend");
  if (!base_reference) return definition;
  Value::Node patch = definition.node();
  patch.merge_mode = Value::Node::MergeMode::by_key;
  std::erase_if(patch.entries, [](const auto& entry) { return is_same_name(entry.key, "extend"); });
  return merge_values(resolve_extend_chain(kind, *base_reference, depth + 1),
                      Value(std::move(patch)));
}

void collect_parameters(const Value& value, const std::string& path,
                        std::vector<Parameter>& parameters) {
  if (value.is_scalar()) parameters.push_back({path, value.text(), value.provenance()});
  const std::string prefix = path.empty() || path.ends_with('.') ? path : path + '.';
  for (const auto& [index, item] : std::views::enumerate(value.node().items)) {
    collect_parameters(item, prefix + std::to_string(index), parameters);
  }
  for (const auto& entry : value.node().entries) {
    collect_parameters(entry.value, prefix + entry.key, parameters);
  }
}

}  // namespace

std::string get_kind_name(CatalogKind kind) {
  return std::string(get_kind_info(kind).display_name);
}

std::string get_name(Provenance::Kind kind) {
  constexpr std::array names{"input", "published", "fitted", "assumed"};
  return names.at(std::to_underlying(kind));
}

bool is_built_in(CatalogKind kind, std::string_view name) {
  return find_built_in_file(kind, name) != nullptr;
}

std::vector<std::string> list_built_in_names(CatalogKind kind) {
  std::vector<std::string> names;
  for (const BuiltInFile& file : get_built_in_files()) {
    if (const auto name = get_built_in_name(kind, file)) names.emplace_back(*name);
  }
  std::ranges::sort(names);
  return names;
}

Value resolve_reference(CatalogKind kind, const Value& reference) {
  return resolve_extend_chain(kind, reference, 0);
}

std::vector<Parameter> list_parameters(const Value& definition, const std::string& prefix) {
  std::vector<Parameter> parameters;
  collect_parameters(definition, prefix, parameters);
  return parameters;
}

}  // namespace flitwise
