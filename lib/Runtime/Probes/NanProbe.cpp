//===- NanProbe.cpp - Stores what blame finds in a run --------------------===//

#include "Runtime/Probes/NanProbe.h"
#include "Record/Npy.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

using namespace sonde;
using namespace sonde::runtime;
using record::Status;

void NanProbe::addModule(std::deque<Probe> &probes) {
  std::vector<const plan::ProbeInfo *> infos;
  std::vector<bool> isWatched;
  for (const Probe &probe : probes) {
    infos.push_back(&probe.info);
    isWatched.push_back(probe.isSelected);
  }
  modules.push_back(
      {std::make_unique<blame::Blame>(infos, isWatched), probes.front().id});
  for (Probe &probe : probes)
    probe.blame = modules.back().blame.get();
}

std::optional<blame::Suspect> NanProbe::observe(const SeenHit &hit) {
  return hit.source.blame ? hit.source.blame->observe(hit) : std::nullopt;
}

void NanProbe::removeOperands() {
  for (const std::filesystem::path &file : std::exchange(operandFiles, {}))
    unlink(file.c_str());
  rmdir((writer.getFolder() / record::kNanFolder).c_str());
}

/// Threads may come in another order than they were judged in.
bool NanProbe::replacesStored(const Probe &probe,
                              const blame::Suspect &suspect) const {
  if (hasNanOfTable || !stored.origin)
    return !hasNanOfTable;
  if (!suspect.isFinding || !stored.isFinding)
    return suspect.isFinding;
  if (probe.blame != storedBy || !suspect.hasArrived)
    return false;
  return !stored.hasArrived || stored.isInfinite ||
         suspect.origin->order < stored.origin->order;
}

bool NanProbe::store(const Probe &probe, const blame::Suspect &suspect) {
  if (!replacesStored(probe, suspect))
    return false;
  bool isFirstFinding = suspect.isFinding && !stored.isFinding;
  removeOperands();

  // The next run would take these files for this one's, and remove them.
  const blame::Operands &operands = suspect.origin->operands;
  for (const std::filesystem::path &file :
       record::listNanFiles(writer.getFolder(), operands.size())) {
    if (Status status = record::checkIsNew(file); failed(status)) {
      writer.addError(status.getError());
      return false;
    }
  }
  stored = suspect;
  storedBy = probe.blame;
  writer.setFirstNan(suspect.describe(probe.id - probe.index));

  // These are the arguments of a program that holds only the guilty op.
  std::filesystem::path folder = writer.getFolder() / record::kNanFolder;
  std::error_code ignored;
  std::filesystem::create_directory(folder, ignored);
  for (size_t index = 0; index < operands.size(); ++index) {
    const std::optional<record::Array> &operand = operands[index];
    if (!operand)
      continue;
    operandFiles.push_back(folder / record::getOperandFile(index));
    if (Status status =
            record::writeNpy(operandFiles.back(), operand->getView());
        failed(status))
      writer.addError(status.getError());
  }
  return isFirstFinding;
}

void NanProbe::addFindings(blame::TableFindings findings, size_t firstId,
                           std::optional<uint64_t> step) {
  if (hasFinding())
    return;
  auto place = [&](record::Site site) {
    site.probe += firstId;
    site.step = step;
    return site;
  };
  const record::Remarks &remarks = findings.remarks;
  for (const record::Site &site : remarks.discarded)
    if (std::none_of(ofTables.discarded.begin(), ofTables.discarded.end(),
                     [&](const record::Site &known) {
                       return known.probe == site.probe + firstId;
                     }))
      ofTables.discarded.push_back(place(site));
  for (const record::Site &site : remarks.undecided)
    ofTables.undecided.push_back(place(site));
  if (remarks.infinity && !ofTables.infinity)
    ofTables.infinity = place(*remarks.infinity);
  ofTables.hasUntracedNan = remarks.hasUntracedNan;
  ofTables.hasVanishedNan = remarks.hasVanishedNan;
  if (!findings.nan)
    return;
  findings.nan->site = place(findings.nan->site);
  if (findings.nan->cause)
    findings.nan->cause = place(*findings.nan->cause);
  removeOperands();
  stored = {};
  hasNanOfTable = true;
  writer.setFirstNan(findings.nan);
}

bool NanProbe::hasFinding() const {
  return stored.isFinding || hasNanOfTable || ofTables.hasUntracedNan ||
         ofTables.hasVanishedNan ||
         std::any_of(modules.begin(), modules.end(), [](const Module &module) {
           return module.blame->hasUntraced();
         });
}

void NanProbe::conclude() {
  if (stored.origin && !stored.isFinding) {
    removeOperands();
    writer.setFirstNan(std::nullopt);
    stored = {};
  }
  record::Remarks remarks = ofTables;
  for (const Module &module : modules)
    module.blame->addRemarks(module.firstId, remarks);
  writer.setRemarks(std::move(remarks));
}
