//===- Baseline.cpp - The syncs that a project already has ----------------===//

#include "Verdict/Report/Baseline.h"
#include "Analysis/Yaml.h"
#include "Support/TextFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <list>
#include <map>

using namespace mlir;
using namespace sonde;
using namespace sonde::report;
namespace json = llvm::json;

static constexpr unsigned kVersion = 1;

namespace {
struct Entry {
  std::string file, function, op;
  trace::SyncKind kind = trace::SyncKind::ScalarRead;
  std::string code;
  bool isInLoop = false;
  /// The library's line that waits. If it is empty, any does.
  std::string library;

  /// The folders are left out, as they differ between checkouts.
  auto getKey() const {
    return std::tuple(llvm::sys::path::filename(file).str(), function, op, kind,
                      library);
  }
};

struct BaselineFile {
  std::vector<Entry> syncs;
};
} // namespace

// The file is JSON. Reading it as YAML, which JSON is too, locates its errors.
LLVM_YAML_IS_SEQUENCE_VECTOR(Entry)

template <>
struct llvm::yaml::MappingTraits<Entry> {
  static void mapping(IO &io, Entry &entry) {
    io.mapRequired("file", entry.file);
    io.mapRequired("function", entry.function);
    io.mapRequired("op", entry.op);
    io.mapRequired("kind", entry.kind);
    io.mapRequired("code", entry.code);
    io.mapRequired("in_loop", entry.isInLoop);
    io.mapOptional("library", entry.library);
  }
};

template <>
struct llvm::yaml::MappingTraits<BaselineFile> {
  static void mapping(IO &io, BaselineFile &file) {
    mapVersion(io, kVersion);
    io.mapRequired("syncs", file.syncs);
  }
};

static LogicalResult read(StringRef path, MLIRContext *context,
                          BaselineFile &file) {
  auto text = openTextFile(path, "baseline", context);
  if (!text)
    return failure();
  return readYaml(*text, context,
                  [&](llvm::yaml::Input &input) { input >> file; });
}

static bool startsComment(StringRef text) {
  return text.starts_with(" # ") || text.starts_with(" // ") ||
         text.starts_with(" loc(");
}

std::string report::normalizeCode(StringRef line) {
  // A generated file may be one line, with thousands of syncs on it.
  constexpr size_t kMaxLength = 400;
  std::string code;
  line = line.ltrim();
  while (!line.empty() && !startsComment(line) &&
         (code.size() < kMaxLength || !llvm::isASCII(line.front()))) {
    StringRef word = line.take_while(
        [](char c) { return llvm::isAlnum(c) || c == '_' || c == '%'; });
    StringRef stem = word.rtrim("0123456789");
    bool isNumbered = word.starts_with("%") || stem == "t";
    if (!word.empty())
      code += isNumbered ? stem : word;
    else if (!llvm::isSpace(line.front()) || !StringRef(code).ends_with(" "))
      code += llvm::isSpace(line.front()) ? ' ' : line.front();
    line = line.drop_front(std::max<size_t>(word.size(), 1));
  }
  return StringRef(code).rtrim().str();
}

static std::string toText(StringRef text) {
  return toJsonText(text).getAsString()->str();
}

static Entry toEntry(const SyncReport::Finding &finding) {
  const HostSync &sync = finding.sync;
  StringRef file = sync.frame.file.empty() ? finding.input : sync.frame.file;
  SmallString<128> folder;
  if (!llvm::sys::fs::current_path(folder))
    file.consume_front((folder + "/").str());
  while (file.consume_front("./") || file.consume_front("../"))
    ;
  std::string library;
  if (const Frame *frame = sync.getLibraryFrame())
    library =
        (llvm::sys::path::filename(frame->file) + ": " + finding.libraryCode)
            .str();
  return {
      toText(file),
      toText(sync.frame.function.empty() ? sync.function : sync.frame.function),
      toText(sync.op),
      sync.kind,
      toText(finding.code),
      sync.loop.has_value(),
      toText(library)};
}

static bool isSameFile(const std::string &lhs, const std::string &rhs) {
  return Frame{lhs, 0, 0, "", ""}.isIn(rhs) ||
         Frame{rhs, 0, 0, "", ""}.isIn(lhs);
}

namespace {
/// The entries of one key that no sync has taken yet, by their code.
class Entries {
public:
  void add(const Entry &entry) {
    byCode[{entry.code, entry.isInLoop}].push_back(&entry);
  }

  /// Unless it `isExact`, an entry also accepts a sync that has left its loop,
  /// or one whose source either side could not read.
  bool take(const Entry &sync, bool isExact) {
    if (isExact)
      return take(byCode.find({sync.code, sync.isInLoop}), sync);
    if (sync.code.empty()) {
      for (auto group = byCode.begin(); group != byCode.end(); ++group)
        if ((group->first.second || !sync.isInLoop) && take(group, sync))
          return true;
      return false;
    }
    return take(byCode.find({sync.code, true}), sync) ||
           take(byCode.find({"", sync.isInLoop}), sync) ||
           take(byCode.find({"", true}), sync);
  }

private:
  using Groups =
      std::map<std::pair<std::string, bool>, std::list<const Entry *>>;

  bool take(Groups::iterator group, const Entry &sync) {
    if (group == byCode.end())
      return false;
    std::list<const Entry *> &entries = group->second;
    auto match = llvm::find_if(entries, [&](const Entry *entry) {
      return isSameFile(entry->file, sync.file);
    });
    if (match == entries.end())
      return false;
    entries.erase(match);
    if (entries.empty())
      byCode.erase(group);
    return true;
  }

  Groups byCode;
};
} // namespace

LogicalResult report::applyBaseline(StringRef path, SyncReport &report,
                                    MLIRContext *context) {
  BaselineFile file;
  if (failed(read(path, context, file)))
    return failure();
  std::map<decltype(Entry().getKey()), Entries> unused;
  for (Entry &entry : file.syncs) {
    entry.code = normalizeCode(entry.code);
    unused[entry.getKey()].add(entry);
  }

  report.hasBaseline = true;
  report.numFixed = file.syncs.size();
  // Exact matches go first, so that the others do not take their entries.
  for (bool isExact : {true, false}) {
    for (SyncReport::Finding &finding : report.findings) {
      if (!finding.counts())
        continue;
      Entry sync = toEntry(finding);
      finding.isInBaseline = unused[sync.getKey()].take(sync, isExact);
      if (!finding.isInBaseline && !isExact && !sync.library.empty()) {
        sync.library.clear();
        Entries &entries = unused[sync.getKey()];
        finding.isInBaseline =
            entries.take(sync, true) || entries.take(sync, false);
      }
      report.numFixed -= finding.isInBaseline;
    }
  }
  return success();
}

LogicalResult report::writeBaseline(StringRef path, const SyncReport &report,
                                    MLIRContext *context) {
  uint64_t size = 0;
  if (BaselineFile old; !llvm::sys::fs::file_size(path, size) && size != 0 &&
                        failed(read(path, context, old)))
    return emitError(UnknownLoc::get(context))
           << "will not replace '" + path + "', which is not a baseline";

  json::Array syncs;
  for (const SyncReport::Finding &finding : report.findings) {
    if (finding.sync.waiver)
      continue;
    Entry entry = toEntry(finding);
    syncs.push_back(json::Object{{"file", entry.file},
                                 {"function", entry.function},
                                 {"op", entry.op},
                                 {"kind", stringifySyncKind(entry.kind)},
                                 {"code", entry.code},
                                 {"in_loop", entry.isInLoop}});
    if (!entry.library.empty())
      (*syncs.back().getAsObject())["library"] = entry.library;
  }
  json::Value root =
      json::Object{{"version", kVersion}, {"syncs", std::move(syncs)}};
  if (std::error_code code = writeFile(
          path, [&](raw_ostream &os) { os << llvm::formatv("{0:2}\n", root); }))
    return emitError(UnknownLoc::get(context))
           << "cannot write the baseline '" + path + "': " + code.message();
  return success();
}
