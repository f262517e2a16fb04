//===- WaiverIndex.cpp - Finds the entries that waive a sync --------------===//

#include "Analysis/HostSync/WaiverIndex.h"

#include <set>

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;

static std::string getPlaceKey(StringRef path, unsigned line) {
  return (path + ":" + Twine(line)).str();
}

void WaiverIndex::add(WaiverEntry entry) {
  size_t position = entries.size();
  StringRef path = entry.file;
  path.consume_front("./");
  StringRef function = entry.function ? entry.function->getPrefix() : "";
  if (entry.line == 0 && !function.empty())
    byFunction[function].push_back(position);
  else if (!entry.file.empty())
    byPlace[getPlaceKey(path, entry.line)].push_back(position);
  else
    byOp[entry.op ? entry.op->getPrefix() : ""].push_back(position);
  entries.push_back(std::move(entry));
}

static bool matches(const WaiverEntry &entry, const HostSync &sync) {
  auto isInFile = [&](const Frame &frame) {
    return frame.isIn(entry.file) && (!entry.line || entry.line == frame.line);
  };
  auto isInFunction = [&](const Frame &frame) {
    return entry.function->matches(frame.function);
  };
  return (!entry.kind || entry.kind == sync.kind) &&
         (!entry.op || entry.op->matches(sync.op)) &&
         (entry.file.empty() || llvm::any_of(sync.frames, isInFile) ||
          (sync.traceLine && isInFile(*sync.traceLine))) &&
         (!entry.function || entry.function->matches(sync.function) ||
          llvm::any_of(sync.frames, isInFunction));
}

SmallVector<WaiverEntry *> WaiverIndex::find(const HostSync &sync) {
  std::set<size_t> candidates;
  auto look = [&](const Positions &positions, StringRef key) {
    if (auto found = positions.find(key); found != positions.end())
      candidates.insert(found->second.begin(), found->second.end());
  };
  auto lookAtPrefixes = [&](const Positions &positions, StringRef name) {
    for (size_t length = 0; !positions.empty() && length <= name.size();
         ++length)
      look(positions, name.take_front(length));
  };
  // An entry's path may leave out the leading folders.
  auto lookAtPlace = [&](const Frame &frame) {
    StringRef path = frame.file;
    for (size_t start = 0; !byPlace.empty() && start <= path.size(); ++start)
      if (start == 0 || path[start - 1] == '/' || path[start - 1] == '\\')
        for (unsigned line : {0U, frame.line})
          look(byPlace, getPlaceKey(path.drop_front(start), line));
  };
  for (const Frame &frame : sync.frames) {
    lookAtPlace(frame);
    lookAtPrefixes(byFunction, frame.function);
  }
  if (sync.traceLine)
    lookAtPlace(*sync.traceLine);
  lookAtPrefixes(byFunction, sync.function);
  lookAtPrefixes(byOp, sync.op);

  SmallVector<WaiverEntry *> found;
  for (size_t position : candidates)
    if (matches(entries[position], sync))
      found.push_back(&entries[position]);
  return found;
}
