//===- Waivers.cpp - Syncs that the user says are intended ----------------===//

#include "Analysis/HostSync/Waivers.h"
#include "Analysis/Frames.h"
#include "Analysis/Yaml.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/Recording.h"
#include "Support/TextFile.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;

static constexpr StringLiteral kMarker = "sonde: allow";

namespace {
struct WaiverFile {
  std::vector<WaiverEntry> waivers;
};
} // namespace

LLVM_YAML_IS_SEQUENCE_VECTOR(WaiverEntry)

template <>
struct llvm::yaml::MappingTraits<WaiverEntry> {
  static void mapping(IO &io, WaiverEntry &entry) {
    entry.waiver.frame = getYamlFrame(io);
    io.mapOptional("file", entry.file);
    io.mapOptional("line", entry.line);
    io.mapOptional("function", entry.function);
    io.mapOptional("op", entry.op);
    io.mapOptional("kind", entry.kind);
    io.mapRequired("reason", entry.waiver.reason);
  }
  static std::string validate(IO &, WaiverEntry &entry) {
    if (StringRef(entry.waiver.reason).trim().empty())
      return "a waiver needs a reason";
    if (entry.file.empty() && !entry.function && !entry.op)
      return "a waiver needs a 'file', a 'function' or an 'op'";
    if (startsWithCurlyQuote(entry.file))
      return "a 'file' in these quotes would match nothing";
    return entry.line && entry.file.empty() ? "'line' needs a 'file'" : "";
  }
};

template <>
struct llvm::yaml::MappingTraits<WaiverFile> {
  static void mapping(IO &io, WaiverFile &file) {
    mapVersion(io, 1);
    io.mapRequired("waivers", file.waivers);
  }
};

FailureOr<Waivers> Waivers::load(MLIRContext *context,
                                 const HostSyncOptions &options) {
  Waivers waivers;
  waivers.readSources = options.readSources;
  waivers.sourceRoot = options.sourceRoot;
  for (StringRef path : options.waiverFiles) {
    WaiverFile file;
    auto text = openTextFile(path, "waiver file", context);
    if (!text || failed(readYaml(*text, context, [&](llvm::yaml::Input &input) {
          input >> file;
        })))
      return failure();
    for (WaiverEntry &entry : file.waivers)
      waivers.index.add(std::move(entry));
  }
  return waivers;
}

/// Returns the reason in the comment on `line`, which is empty if it has none.
static std::optional<StringRef> findComment(StringRef line) {
  size_t marker = line.find(kMarker);
  if (marker == StringRef::npos)
    return std::nullopt;
  StringRef before = line.take_front(marker);
  StringRef reason = line.drop_front(marker + kMarker.size()).ltrim();
  if (!before.contains('#') && !before.contains("//"))
    return std::nullopt;
  if (!reason.consume_front("(") || !reason.contains(')'))
    return "";
  return reason.rsplit(')').first.trim().trim("\"'");
}

const Waivers::Comments &Waivers::readComments(StringAttr name) {
  StringRef path = name;
  auto [entry, isNew] = commentsByFile.try_emplace(name);
  auto file = isNew && readSources ? openSourceFile(path, sourceRoot) : nullptr;
  if (!file || !file->getBuffer().contains(kMarker))
    return entry->second;
  unsigned number = 0;
  for (StringRef line : llvm::split(file->getBuffer(), '\n')) {
    ++number;
    if (std::optional<StringRef> reason = findComment(line))
      entry->second[number] = *reason;
  }
  return entry->second;
}

void Waivers::addComment(FileLineColRange line, StringRef reason) {
  Stated *&known = onLines[{line.getFilename().str(), line.getStartLine()}];
  if (!known)
    known = &stated.emplace_back(Stated{{reason.str(), getBestFrame(line)}});
}

void Waivers::addComments(Location loc) {
  while (auto call = dyn_cast<CallSiteLoc>(loc)) {
    addComments(call.getCallee());
    loc = call.getCaller();
  }
  if (auto line = dyn_cast<FileLineColRange>(loc)) {
    const Comments &comments = readComments(line.getFilename());
    if (auto found = comments.find(line.getStartLine());
        found != comments.end())
      addComment(line, found->second);
  } else if (auto statement = trace::StatementLoc::lookup(loc)) {
    // The trace's copy of the line serves where the file is not at hand.
    addComments(statement->source);
    if (std::optional<StringRef> reason = findComment(statement->text))
      addComment(statement->source, *reason);
  } else if (auto name = dyn_cast<NameLoc>(loc)) {
    addComments(name.getChildLoc());
  } else if (auto opaque = dyn_cast<OpaqueLoc>(loc)) {
    addComments(opaque.getFallbackLocation());
  } else if (auto fused = dyn_cast<FusedLoc>(loc)) {
    for (Location part : fused.getLocations())
      addComments(part);
  }
}

LogicalResult Waivers::addProgram(Operation *root) {
  size_t firstNew = stated.size();
  onOps.clear();
  DenseMap<Attribute, Stated *> byReason;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    addComments(op->getLoc());
    if (Attribute attr =
            op->getDiscardableAttr(trace::TraceDialect::kAllowSyncAttrName)) {
      // A recording puts one waiver on each call in a block of Python.
      Operation *before = op == root ? nullptr : op->getPrevNode();
      while (isa_and_nonnull<trace::DebugOp>(before))
        before = before->getPrevNode();
      if (isa_and_nonnull<trace::SymbolOp>(before) &&
          before->getDiscardableAttr(trace::TraceDialect::kAllowSyncAttrName) ==
              attr) {
        Stated *shared = onOps.lookup(before);
        onOps[op] = shared;
        return;
      }
      // One that holds each call once has lost their order.
      Stated *&same = byReason[attr];
      if (same && op->hasAttr(trace::kCountAttrName)) {
        onOps[op] = same;
        return;
      }
      auto reason = dyn_cast<StringAttr>(attr);
      onOps[op] = same = &stated.emplace_back(
          Stated{{reason ? reason.str() : "", getBestFrame(op->getLoc())}});
    }
  });

  LogicalResult result = success();
  for (const Stated &added : llvm::drop_begin(stated, firstNew)) {
    const auto &[reason, frame] = added.waiver;
    if (!StringRef(reason).trim().empty())
      continue;
    result = emitError(frame.getLoc(root->getContext()))
             << "a waiver needs a reason, as in '" << kMarker
             << "(logged once a day)'";
    // The next program with this line has to fail too.
    onLines.erase({frame.file, frame.line});
  }
  return result;
}

std::optional<std::string> Waivers::waive(const HostSync &sync, Operation *op) {
  // Every waiver that applies counts as used, and the narrowest is the reason.
  std::optional<std::string> reason;
  auto use = [&](auto &waiver) {
    waiver.isUsed = true;
    if (!reason)
      reason = waiver.waiver.reason;
  };
  auto useLine = [&](const std::string &file, unsigned line) {
    if (auto found = onLines.find({file, line}); found != onLines.end())
      use(*found->second);
  };
  for (const Frame &frame : sync.frames)
    useLine(frame.file, frame.line);
  // Ops that were merged have several lines, and the frames show only one.
  op->getLoc()->walk([&](Location part) {
    if (auto line = dyn_cast<FileLineColRange>(part))
      useLine(line.getFilename().str(), line.getStartLine());
    return WalkResult::advance();
  });
  for (; op; op = op->getParentOp())
    if (Stated *waiver = onOps.lookup(op))
      use(*waiver);
  for (WaiverEntry *entry : index.find(sync))
    use(*entry);
  return reason;
}

std::vector<Waiver> Waivers::getStale() const {
  std::vector<Waiver> stale;
  for (const Stated &waiver : stated)
    if (!waiver.isUsed)
      stale.push_back(waiver.waiver);
  for (const WaiverEntry &entry : index.getEntries())
    if (!entry.isUsed)
      stale.push_back(entry.waiver);
  return stale;
}
