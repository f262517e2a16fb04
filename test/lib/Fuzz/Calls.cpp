//===- Calls.cpp - Fuzzes the C API of runs -------------------------------===//
//
// An input is the JSON of a plan or a manifest, and then a call on each line. A
// value is `TYPE:SIZES:HEX`, whose bytes repeat to fill it. With `:summary` or
// `:rough` after it, only a summary is handed in.
//
//===----------------------------------------------------------------------===//

#include "Fuzz.h"
#include "Verdict/Report/DiffReport.h"
#include "Verdict/Report/RunReport.h"
#include "sonde-c/Run.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace llvm;
using namespace sonde;

/// Returns 0 for what is no number.
static uint64_t toNumber(StringRef text) {
  uint64_t number = 0;
  return text.getAsInteger(10, number) ? 0 : number;
}

namespace {
/// Owns the memory that the API is shown.
struct Value {
  explicit Value(StringRef text);

  std::string type, bytes;
  std::vector<int64_t> sizes;
  SondeSummary summary = {};
  SondeSeenValue seen = {};
};
} // namespace

Value::Value(StringRef text) {
  SmallVector<StringRef> parts(split(text, ':'));
  parts.resize(4);
  type = parts[0];
  if (!parts[1].empty())
    for (StringRef size : split(parts[1], 'x'))
      sizes.push_back(static_cast<int64_t>(toNumber(size)));
  seen = {type.empty() ? nullptr : type.c_str(),
          sizes.size(),
          sizes.data(),
          nullptr,
          nullptr,
          nullptr};

  std::optional<int64_t> size =
      record::countBytes(record::ElementType::get(type), sizes);
  std::string pattern;
  if (size && *size <= 1 << 16 && tryGetFromHex(parts[2], pattern) &&
      !pattern.empty()) {
    for (int64_t index = 0; index < *size; ++index)
      bytes.push_back(pattern[index % pattern.size()]);
    seen.elements = bytes.data();
  }
  if (parts[3].empty())
    return;
  sondeSummarize(&seen, &summary);
  summary.isRough = parts[3] == "rough";
  seen.summary = &summary;
  seen.elements = nullptr;
}

/// Returns the call's error, or null.
static const char *call(SondeRun *run, StringRef line, const std::string &json,
                        const std::filesystem::path &folder) {
  SmallVector<StringRef> words(split(line, ' '));
  words.resize(std::max<size_t>(words.size(), 3));
  StringRef name = words[0];
  std::string first(words[1]), second(words[2]);
  if (name == "option")
    return sondeRunSetOption(run, first.c_str(), second.c_str());
  if (name == "open")
    return sondeRunOpen(run, folder.c_str());
  if (name == "plan")
    return sondeRunAddPlan(run, json.c_str(), nullptr);
  if (name == "manifest")
    return sondeRunAddManifest(run, json.c_str(), nullptr);
  Value value(second);
  if (name == "table")
    return sondeRunAddTable(run, toNumber(first), &value.seen, nullptr,
                            nullptr);
  if (name == "result")
    return sondeRunAddResult(run, first.c_str(), &value.seen);
  if (name == "vanished")
    return sondeRunAddVanishedNan(run);
  if (name == "file")
    return sondeRunAddFile(run, first.c_str(), second.c_str());
  if (name == "pause")
    return sondeRunPause(run);
  if (name == "interrupt")
    return sondeRunInterrupt(run);
  if (name == "gap")
    return sondeRunAddGap(run, first.c_str());
  if (name == "resume")
    return sondeRunResume(run);
  if (name == "step") {
    sondeRunSetStep(run, toNumber(first));
    return nullptr;
  }
  std::deque<Value> values;
  std::vector<SondeSeenValue> seen;
  for (StringRef text : drop_begin(words, 3))
    seen.push_back(values.emplace_back(text).seen);
  return sondeRunAddHit(run, toNumber(first), toNumber(second), seen.data(),
                        seen.size(),
                        name == "hit" ? nullptr : name.str().c_str());
}

/// Whatever the API has accepted has to open.
static void readBack(const std::filesystem::path &folder) {
  report::RunReport report;
  if (record::Status status = report.read(folder); failed(status))
    fuzz::require(false, status.getMessage().c_str());
  printText(report, nulls());
  printJson(report, nulls());
  printHtml(report, nulls());
  diff::Diffs diff;
  if (failed(diff.compute(folder, folder, {})))
    return;
  fuzz::require(!diff.getChief().hasFinding(), "a run differs from itself");
  report::printText(diff, /*maxRows=*/20, nulls());
}

bool fuzz::run(StringRef input) {
  auto [json, lines] = input.split(kDivider);
  std::filesystem::path folder = writeFiles("", {});
  SondeRun *run = sondeRunCreate();
  bool isAccepted = true;
  for (StringRef line : split(lines.rtrim(), '\n'))
    isAccepted &= call(run, line, json.str(), folder) == nullptr;
  bool isClosed = sondeRunClose(run) == nullptr;
  sondeRunDestroy(run);
  if (isClosed)
    readBack(folder);
  return isAccepted && isClosed;
}
