// Builds Values from yaml-cpp's parser events. YAML::Node is not used because it accepts duplicate
// keys and does not limit alias expansion.
#include "flitwise/config/yaml_reader.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cstddef>
#include <format>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

#include "flitwise/config/files.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/config/value_node.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_yaml_bytes = std::size_t{8} << 20;
constexpr std::size_t max_yaml_values = 500'000;
constexpr std::size_t max_key_length = 256;

[[noreturn]] void throw_nesting_error(const SourceLocation& location) {
  throw InputError(location, std::format("the nesting depth exceeds {}; flatten the structure",
                                         max_value_depth));
}

std::string format_size_limit_error() {
  return std::format(
      "the document exceeds {} values or {} after alias expansion; use a generator, or ranges such "
      "as \"gpu[0-7]\"",
      max_yaml_values, format_size(max_yaml_bytes));
}

/// Sets `provenance` on `value` and its descendants, except on subtrees that already have one.
Value apply_provenance(const Value& value, const std::shared_ptr<const Provenance>& provenance) {
  if (value.node().provenance) return value;
  Value::Node node = value.node();
  node.provenance = provenance;
  for (Value& item : node.items) item = apply_provenance(item, provenance);
  for (auto& entry : node.entries) entry.value = apply_provenance(entry.value, provenance);
  return Value(std::move(node));
}

std::optional<Provenance::Kind> parse_provenance_kind(std::string_view key) {
  if (is_same_name(key, "published")) return Provenance::Kind::published;
  if (is_same_name(key, "fitted")) return Provenance::Kind::fitted;
  if (is_same_name(key, "assumed")) return Provenance::Kind::assumed;
  return std::nullopt;
}

/// If `map` is a provenance wrapper such as `{published: V, source: S}`, returns V with that
/// provenance. Otherwise returns `map`.
Value unwrap_provenance(const Value& map) {
  const auto source = map.find("source");
  if (map.node().entries.size() != (source ? 2U : 1U)) return map;
  for (const auto& entry : map.node().entries) {
    if (const auto kind = parse_provenance_kind(entry.key)) {
      const Provenance provenance{*kind, source ? source->text() : ""};
      return apply_provenance(entry.value, std::make_shared<const Provenance>(provenance));
    }
  }
  return map;
}

class ValueBuilder final : public YAML::EventHandler {
 public:
  ValueBuilder(std::string source_name, bool has_line_numbers)
      : source_name_(std::move(source_name)), has_line_numbers_(has_line_numbers) {}

  Value get_root() const {
    return root_ ? *root_ : Value::of_map({}, convert_to_location(YAML::Mark()));
  }

  SourceLocation convert_to_location(const YAML::Mark& mark) const {
    if (!has_line_numbers_) return {source_name_};
    return {source_name_, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // After a top-level comma, yaml-cpp emits empty documents at one offset in an infinite loop.
    if (mark.pos == document_offset_) throw YAML::ParserException(mark, "unexpected character");
    document_offset_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (stack_.empty()) return;
    begin_node(mark, anchor, Kind::map);
    // `mark` points to the next token, which can be on a later line, so use the key's location.
    if (const auto& key = stack_[stack_.size() - 2].pending_key)
      stack_.back().node.location = key->get_location();
    finish_node();
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    begin_node(mark, anchor, Kind::scalar);
    stack_.back().node.text = text;
    stack_.back().expanded_size.byte_count = text.size();
    finish_node();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto match = anchors_.find(anchor);
    if (match == anchors_.end()) {
      throw InputError(convert_to_location(mark),
                       "recursive alias; an alias must not be nested inside its own anchor");
    }
    const auto& [value, expanded_size] = match->second;
    add_to_parent(value, expanded_size);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    begin_node(mark, anchor, Kind::list);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    begin_node(mark, anchor, Kind::map);
  }
  void OnSequenceEnd() override { finish_node(); }
  void OnMapEnd() override { finish_node(); }

 private:
  using Kind = Value::Node::Kind;

  /// The size of a subtree after alias expansion.
  struct ExpandedSize {
    std::size_t value_count = 1;
    std::size_t byte_count = 0;
    std::size_t depth = 1;
  };

  /// A node whose end event has not been received yet.
  struct StackFrame {
    Value::Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    ExpandedSize expanded_size;
    std::optional<Value> pending_key;  ///< a map key whose value has not been parsed yet
    std::set<std::string> normalized_keys;
    std::vector<Value> merge_sources;  ///< the maps named by the merge key `<<`
  };

  std::string make_child_key_path() const {
    if (stack_.empty()) return "";
    const Value::Node& parent = stack_.back().node;
    const std::optional<Value>& key = stack_.back().pending_key;
    if (parent.kind == Kind::map && (!key || parse_provenance_kind(key->text())))
      return parent.key_path;
    if (parent.key_path.size() > max_key_length) return parent.key_path;
    const std::string segment = key ? key->text() : std::to_string(parent.items.size());
    return parent.key_path.empty() ? segment : parent.key_path + '.' + segment;
  }

  void check_depth(const SourceLocation& location, std::size_t child_depth) const {
    if (stack_.size() + child_depth > max_value_depth) throw_nesting_error(location);
  }

  void begin_node(const YAML::Mark& mark, YAML::anchor_t anchor, Kind kind) {
    Value::Node node{
        .kind = kind, .location = convert_to_location(mark), .key_path = make_child_key_path()};
    if (root_) {
      node.throw_input_error(node.location,
                             "unexpected second YAML document; use one document per file");
    }
    check_depth(node.location, 1);
    stack_.push_back({std::move(node), anchor});
  }

  void finish_node() {
    StackFrame frame = std::move(stack_.back());
    stack_.pop_back();
    for (const Value& merge_source : frame.merge_sources) {
      for (const auto& entry : merge_source.node().entries) {
        if (frame.normalized_keys.insert(normalize_name(entry.key)).second)
          frame.node.entries.push_back(entry);
      }
    }
    Value value(std::move(frame.node));
    if (value.is_map()) value = unwrap_provenance(value);
    if (frame.anchor != YAML::NullAnchor) anchors_[frame.anchor] = {value, frame.expanded_size};
    add_to_parent(value, frame.expanded_size);
  }

  void add_to_parent(const Value& value, const ExpandedSize& expanded_size) {
    if (stack_.empty()) {
      root_ = value;
      return;
    }
    StackFrame& parent = stack_.back();
    accumulate_child_size(parent, expanded_size);
    if (parent.node.kind == Kind::list) {
      parent.node.items.push_back(value);
    } else if (parent.pending_key) {
      add_map_entry(parent, *std::exchange(parent.pending_key, std::nullopt), value);
    } else {
      if (!value.is_scalar() || value.text().size() > max_key_length) {
        value.fail(
            std::format("a key must be a scalar of at most {} bytes; check the colons and commas",
                        max_key_length));
      }
      parent.pending_key = value;
    }
  }

  /// Adds `child_size` to the size of `parent`. Throws InputError if the total exceeds a limit.
  void accumulate_child_size(StackFrame& parent, const ExpandedSize& child_size) const {
    check_depth(parent.node.location, child_size.depth);
    ExpandedSize& total = parent.expanded_size;
    total.depth = std::max(total.depth, child_size.depth + 1);
    total.value_count += child_size.value_count;
    total.byte_count += child_size.byte_count;
    if (total.value_count > max_yaml_values || total.byte_count > max_yaml_bytes) {
      parent.node.throw_input_error(parent.node.location, format_size_limit_error());
    }
  }

  static void add_map_entry(StackFrame& map, const Value& key, const Value& value) {
    if (key.text() == "<<") {
      for (const Value& merge_source : value.items()) {
        if (!merge_source.is_map()) key.fail("the merge key << requires a map or a list of maps");
        map.merge_sources.push_back(merge_source);
      }
    } else if (map.normalized_keys.insert(normalize_name(key.text())).second) {
      map.node.entries.push_back({key.text(), key.get_location(), value});
    } else {
      key.fail("duplicate key " + quote_text(key.text()) + "; remove one occurrence");
    }
  }

  std::string source_name_;
  bool has_line_numbers_;
  int document_offset_ = -1;
  std::vector<StackFrame> stack_;
  std::map<YAML::anchor_t, std::pair<Value, ExpandedSize>> anchors_;
  std::optional<Value> root_;
};

std::string_view get_source_line(std::string_view text, int line_index) {
  for (int i = 0; i < line_index; ++i) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

/// Matches the text at `mark` against common syntax errors, and returns the corresponding remedy.
std::string suggest_syntax_fix(std::string_view yaml, const YAML::Mark& mark) {
  const std::string_view line = get_source_line(yaml, mark.line);
  const auto column = static_cast<std::size_t>(mark.column);
  if (column > 0 && column < line.size() && line[column] == '[') {
    const std::size_t range_start = line.find_last_of(" \t,[{", column - 1) + 1;
    const std::size_t range_end = line.find(']', column);
    if (range_start < column && range_end != std::string_view::npos) {
      return "inside [] or {}, enclose a range in quotes: " +
             quote_text(line.substr(range_start, range_end + 1 - range_start));
    }
  }
  if (line.find('\t') < line.find_first_not_of(" \t")) return "indent with spaces, not tabs";
  if (line.starts_with("```")) return "remove the Markdown fence";
  if (const std::size_t offset = yaml.find(no_break_space); offset != std::string_view::npos) {
    return std::format("line {} has a no-break space (U+00A0); replace it with an ASCII space",
                       std::ranges::count(yaml.substr(0, offset), '\n') + 1);
  }
  return "check the indentation, brackets and quotes before this position";
}

/// Rejects `yaml` if its bracket and separator counts far exceed the depth or size limit. This
/// bounds memory use, because yaml-cpp can buffer one token per bracket and item before it emits
/// the first event. The thresholds have a margin for punctuation in comments and strings.
void check_token_counts(std::string_view yaml, const std::string& source_name) {
  std::size_t opening_count = 0;
  std::size_t closing_count = 0;
  std::size_t separator_count = 0;
  char previous = 0;
  for (const char c : yaml) {
    if (c == '[' || c == '{') ++opening_count;
    if ((c == ']' || c == '}') && closing_count < opening_count) ++closing_count;
    if (c == ',' || (c == ' ' && (previous == '-' || previous == ':'))) ++separator_count;
    if (opening_count - closing_count > 64 * max_value_depth) throw_nesting_error({source_name});
    if (std::max(opening_count, separator_count) > max_yaml_values)
      throw InputError({source_name}, format_size_limit_error());
    previous = c;
  }
}

Value parse_yaml(std::string_view yaml, const std::string& source_name, bool has_line_numbers) {
  check_token_counts(yaml, source_name);
  ValueBuilder builder(source_name, has_line_numbers);
  std::istringstream stream{std::string(yaml)};
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError(
        builder.convert_to_location(error.mark),
        std::format("invalid YAML ({}); {}", error.msg, suggest_syntax_fix(yaml, error.mark)));
  }
  return builder.get_root();
}

}  // namespace

Value parse_inline_yaml(std::string_view yaml, const std::string& source_name) {
  return parse_yaml(yaml, source_name, /*has_line_numbers=*/false);
}

Value Value::parse(std::string_view yaml, const std::string& file_name) {
  return parse_yaml(yaml, file_name, /*has_line_numbers=*/true);
}

Value Value::load(const std::filesystem::path& file) {
  const std::string yaml = read_text_file(file, max_yaml_bytes);
  if (trim_whitespace(yaml).empty()) throw InputError({file.string(), 1, 1}, "the file is empty");
  return parse(yaml, file.string());
}

}  // namespace flitwise
