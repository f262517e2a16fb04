//===- Stages.cpp - The programs in a file that holds several -------------===//

#include "Commands/Stages.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace sonde::commands;

/// Returns the text up to the first marker, and then each marker's line with
/// what follows it.
static std::vector<Excerpt>
splitBefore(StringRef text, llvm::function_ref<bool(StringRef)> isMarker) {
  std::vector<Excerpt> parts = {{text, 0}};
  size_t number = 0;
  for (StringRef line : split(text, '\n')) {
    if (isMarker(line.trim())) {
      StringRef rest = parts.back().text;
      size_t length = line.data() - rest.data();
      parts.back().text = rest.take_front(length);
      parts.push_back({rest.drop_front(length), number});
    }
    ++number;
  }
  return parts;
}

static bool isCode(StringRef line) {
  return !line.trim().empty() && !line.trim().starts_with("//");
}

std::vector<Excerpt> sonde::commands::splitAtMarkers(StringRef text) {
  std::vector<Excerpt> parts =
      splitBefore(text, [](StringRef line) { return line == "// -----"; });
  erase_if(parts, [](const Excerpt &part) {
    return none_of(split(part.text, '\n'), isCode);
  });
  return parts;
}

/// A log may go on with diagnostics, and with the tool's output.
static StringRef cutAfterProgram(StringRef text) {
  bool hasStarted = false, isAtTop = false;
  for (StringRef line : split(text, '\n')) {
    StringRef rest = text.drop_front(line.data() - text.data());
    if (line.trim().empty() && hasStarted && isAtTop &&
        !rest.ltrim().starts_with("{-#"))
      return text.drop_back(rest.size());
    if (isCode(line)) {
      hasStarted = true;
      isAtTop = !line.starts_with(" ") && !line.rtrim().ends_with("{");
    }
  }
  return text;
}

/// Returns the op that `line` starts, and its symbol, if it has one.
static std::pair<StringRef, StringRef> findSymbol(StringRef line) {
  static const Regex pretty(
      R"(^ *([a-z_]+\.[a-z_.]+|module) [a-z ]*@([^( ]+))");
  static const Regex generic(R"re(^ *"([a-z_.]+)".*sym_name = "([^"]+)")re");
  SmallVector<StringRef> groups;
  if (pretty.match(line, &groups) || generic.match(line, &groups))
    return {groups[1], groups[2]};
  return {};
}

/// `whole` is the last dump that was not a part.
static std::string findPart(StringRef program, StringRef whole) {
  auto lines = split(program, '\n');
  auto first = find_if(lines, [](StringRef line) {
    return isCode(line) && !line.starts_with("#") && !line.starts_with("!");
  });
  auto [op, name] = findSymbol(first == lines.end() ? "" : *first);
  bool isModule = op == "module" || op == "builtin.module";
  if (op.empty() ||
      (isModule && !whole.contains((" module @" + name + " ").str())))
    return "";
  return (op + " " + name).str();
}

static llvm::StringSet<> listFunctions(const Dump &dump) {
  llvm::StringSet<> names;
  for (StringRef line : split(dump.program.text, '\n'))
    if (line.contains(".func"))
      if (auto [op, name] = findSymbol(line); op.ends_with(".func"))
        names.insert(name);
  return names;
}

std::vector<Dump> sonde::commands::findDumps(StringRef text) {
  static constexpr StringLiteral kStart = "// -----// IR Dump ";
  std::vector<Dump> dumps;
  if (!text.contains(kStart))
    return dumps;
  std::vector<Excerpt> parts = splitBefore(
      text, [](StringRef line) { return line.starts_with(kStart); });
  StringRef whole;
  for (Excerpt part : drop_begin(parts)) {
    StringRef title =
        part.text.ltrim().drop_front(kStart.size()).split('\n').first;
    part.text = cutAfterProgram(part.text);
    dumps.push_back(
        {title.split(" //-----").first, part, findPart(part.text, whole)});
    if (dumps.back().part.empty())
      whole = part.text;
  }
  return dumps;
}

std::vector<std::vector<Dump>>
sonde::commands::selectStage(const std::vector<Dump> &dumps, StringRef stage) {
  auto isStage = [&](const Dump &dump) { return dump.title.contains(stage); };
  auto first = std::find_if(dumps.rbegin(), dumps.rend(), isStage),
       dump = first;
  if (dump == dumps.rend())
    return {};
  // Each part goes through all the nested passes before the next one starts.
  // One that the stage left out is as it was last printed.
  MapVector<StringRef, const Dump *> parts;
  std::vector<std::vector<Dump>> programs(1);
  // A pass that prints twice in a row has run on two programs.
  auto isSibling = [&](const auto &other) {
    return other != first && other->title == std::prev(other)->title &&
           other->part == std::prev(other)->part &&
           other->program.text != std::prev(other)->program.text;
  };
  for (; dump != dumps.rend() && !dump->part.empty(); ++dump) {
    const Dump *&known = parts[dump->part];
    if (isSibling(dump) && isStage(*dump) && dump->title == first->title)
      programs.push_back({*dump});
    else if (!known || (!isStage(*known) && isStage(*dump)))
      known = &*dump;
  }
  if (dump != dumps.rend())
    programs[0].push_back(*dump);
  for (const auto &part : reverse(parts))
    programs[0].push_back(*part.second);
  if (dump == dumps.rend())
    return programs;

  // So has one that printed wholly other functions.
  llvm::StringSet<> known = listFunctions(*dump);
  bool isInRow = true;
  for (auto other = std::next(dump); other != dumps.rend(); ++other) {
    isInRow &= isSibling(other);
    if (!other->part.empty() || other->title != dump->title)
      continue;
    llvm::StringSet<> functions = listFunctions(*other);
    auto isKnown = [&](StringRef name) { return known.contains(name); };
    if (isInRow || (!known.empty() && none_of(functions.keys(), isKnown))) {
      known.insert_range(functions.keys());
      programs.push_back({*other});
    }
  }
  std::reverse(programs.begin(), programs.end());
  return programs;
}
