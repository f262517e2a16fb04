//===- SyncOverview.cpp - Syncs, grouped by the user's line ---------------===//

#include "Verdict/Report/SyncOverview.h"
#include "Support/Printable.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace sonde;
using namespace sonde::report;

static constexpr size_t kScreenLines = 40, kMaxWaitsShown = 8;

StringRef SyncGroup::getTitle() const {
  if (!getFirst().run)
    return "In the program";
  return isAtEachStep ? "At each step" : "Once, or in set-up";
}

static void addWait(SyncGroup &group, const HostSync &sync) {
  auto getKey = [](const HostSync &other) {
    const Frame *library = other.getLibraryFrame();
    const Frame &frame = library ? *library : other.frame;
    return std::tie(other.kind, other.op, frame.file, frame.line);
  };
  auto wait = find_if(group.waits, [&](const SyncGroup::Wait &known) {
    return getKey(*known.first) == getKey(sync);
  });
  if (wait == group.waits.end())
    wait = group.waits.insert(wait, {&sync});
  uint64_t count = sync.run ? sync.run->count : 1;
  wait->count += count;
  group.count += count;
}

std::vector<SyncGroup> report::groupSyncs(const SyncReport &report) {
  std::vector<SyncGroup> groups;
  std::map<std::tuple<StringRef, unsigned, bool, bool>, size_t> positions;
  for (const SyncReport::Finding &finding : report.findings) {
    if (!finding.counts())
      continue;
    const HostSync &sync = finding.sync;
    bool isAtEachStep = sync.run && sync.run->isAtEachStep;
    auto [entry, isNew] = positions.try_emplace(
        {sync.frame.file, sync.frame.line, sync.run.has_value(), isAtEachStep},
        groups.size());
    if (isNew)
      groups.emplace_back().isAtEachStep = isAtEachStep;
    addWait(groups[entry->second], sync);
  }
  for (SyncGroup &group : groups)
    stable_sort(group.waits, [](const auto &lhs, const auto &rhs) {
      return lhs.count > rhs.count;
    });
  stable_sort(groups, [](const SyncGroup &lhs, const SyncGroup &rhs) {
    return std::tie(lhs.isAtEachStep, lhs.count) >
           std::tie(rhs.isAtEachStep, rhs.count);
  });
  return groups;
}

std::string report::describeBriefly(const Frame &frame) {
  StringRef path = frame.file;
  SmallString<128> folder;
  if (path.contains("-packages/"))
    path = path.rsplit("-packages/").second;
  else if (!sys::fs::current_path(folder))
    path.consume_front((folder + "/").str());
  return formatv("{0}:{1}", path, frame.line);
}

static std::string describeCount(uint64_t count) {
  return count == 1 ? "once" : std::to_string(count) + " times";
}

/// Returns the lines under a group's own. A hint stands once in a report.
static std::vector<std::string> listDetails(const SyncGroup &group,
                                            StringSet<> &hints) {
  std::vector<std::string> lines;
  for (auto [sync, count] : ArrayRef(group.waits).take_front(kMaxWaitsShown)) {
    const Frame *library = sync->getLibraryFrame();
    if (library || group.waits.size() > 1)
      lines.push_back(
          formatv("  {0}: {1} by '{2}'{3}", describeCount(count),
                  stringifySyncKind(sync->kind), sync->op,
                  library ? " at " + describeBriefly(*library) : ""));
  }
  if (group.waits.size() > kMaxWaitsShown)
    lines.push_back(
        formatv("  and {0} more", group.waits.size() - kMaxWaitsShown));
  if (hints.insert(group.getFirst().hint).second)
    lines.push_back("  hint: " + group.getFirst().hint);
  return lines;
}

void report::printOverview(const SyncReport &report, SourceLines &sources,
                           raw_ostream &os) {
  if (none_of(report.findings,
              [](const auto &finding) { return finding.sync.run; }))
    return;
  std::vector<SyncGroup> groups = groupSyncs(report);
  erase_if(groups,
           [](const SyncGroup &group) { return !group.getFirst().run; });
  // Every line of the user's is shown, and the details get what room is left.
  size_t numLines = groups.size();
  bool isCut = false;
  StringRef title;
  StringSet<> hints;
  for (const SyncGroup &group : groups) {
    if (std::exchange(title, group.getTitle()) != group.getTitle())
      os << title << ":\n";
    const HostSync &sync = group.getFirst();
    StringRef code = sources.get(sync.frame.file, sync.frame.line).trim();
    os << printable(
              formatv("{0}: {1}: host sync ({2}), {3}: {4}",
                      describeBriefly(sync.frame),
                      report.level == SyncLevel::Error ? "error" : "warning",
                      stringifySyncKind(sync.kind), describeCount(group.count),
                      code)
                  .str())
       << '\n';
    std::vector<std::string> details = listDetails(group, hints);
    numLines += details.size();
    isCut |= numLines > kScreenLines || group.waits.size() > kMaxWaitsShown;
    for (size_t i = 0; i < details.size() && numLines <= kScreenLines; ++i)
      os << printable(details[i]) << '\n';
  }
  if (isCut)
    os << "For the rest, add --all or --format html\n";
  if (any_of(report.findings, [](const auto &finding) {
        return finding.sync.run && finding.sync.run->isAssumed;
      }))
    os << "Some reads had no values, so the path after them was assumed\n";
}
