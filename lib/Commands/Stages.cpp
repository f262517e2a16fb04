//===- Stages.cpp - The programs in a file that holds several -------------===//

#include "Commands/Stages.h"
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

static StringRef findFunctionName(StringRef program) {
  static const Regex pretty(R"(^[a-z_]+\.func [a-z ]*@([^( ]+))");
  static const Regex generic(R"re(^"[a-z_]+\.func".*sym_name = "([^"]+)")re");
  auto lines = split(program, '\n');
  auto first = find_if(lines, [](StringRef line) {
    return isCode(line) && !line.starts_with("#") && !line.starts_with("!");
  });
  SmallVector<StringRef> groups;
  bool isFunction = first != lines.end() && (pretty.match(*first, &groups) ||
                                             generic.match(*first, &groups));
  return isFunction ? groups[1] : "";
}

std::vector<Dump> sonde::commands::findDumps(StringRef text) {
  static constexpr StringLiteral kStart = "// -----// IR Dump ";
  std::vector<Dump> dumps;
  if (!text.contains(kStart))
    return dumps;
  std::vector<Excerpt> parts = splitBefore(
      text, [](StringRef line) { return line.starts_with(kStart); });
  for (Excerpt part : drop_begin(parts)) {
    StringRef title =
        part.text.ltrim().drop_front(kStart.size()).split('\n').first;
    part.text = cutAfterProgram(part.text);
    dumps.push_back(
        {title.split(" //-----").first, part, findFunctionName(part.text)});
  }
  return dumps;
}

std::vector<Dump> sonde::commands::selectStage(const std::vector<Dump> &dumps,
                                               StringRef stage) {
  auto isStage = [&](const Dump &dump) { return dump.title.contains(stage); };
  auto last = std::find_if(dumps.rbegin(), dumps.rend(), isStage);
  std::vector<Dump> chosen;
  llvm::StringSet<> known;
  // Each function goes through all the nested passes before the next one
  // starts.
  for (auto dump = last; dump != dumps.rend(); ++dump) {
    if (dump->function.empty()) {
      chosen.push_back(*dump);
      break;
    }
    if (isStage(*dump) && known.insert(dump->function).second)
      chosen.push_back(*dump);
  }
  std::reverse(chosen.begin(), chosen.end());
  return chosen;
}
