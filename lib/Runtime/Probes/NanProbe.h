//===- NanProbe.h - Stores what blame finds in a run ------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_NANPROBE_H
#define SONDE_RUNTIME_PROBES_NANPROBE_H

#include "Record/RunWriter.h"
#include "Runtime/SeenHit.h"
#include "Verdict/Blame/Blame.h"
#include "Verdict/Blame/TableRun.h"

#include <deque>

namespace sonde::runtime {

/// Only `observe` is thread-safe.
class NanProbe {
public:
  explicit NanProbe(record::RunWriter &writer) : writer(writer) {}

  /// The probes have their ids by now.
  void addModule(std::deque<Probe> &probes);

  /// Returns what has to be stored, if this hit changes that.
  static std::optional<blame::Suspect> observe(const SeenHit &hit);

  /// Returns true if this is the run's first finding. Any suspect is stored at
  /// once, as the run may be killed.
  bool store(const Probe &probe, const blame::Suspect &suspect);

  void addFindings(blame::TableFindings findings, size_t firstId,
                   std::optional<uint64_t> step);
  bool hasFinding() const;

  /// Takes back a suspect whose NaN never left.
  void conclude();

private:
  bool replacesStored(const Probe &probe, const blame::Suspect &suspect) const;
  void removeOperands();

  struct Module {
    std::unique_ptr<blame::Blame> blame;
    size_t firstId;
  };

  record::RunWriter &writer;
  std::vector<Module> modules;
  record::Remarks ofTables;
  bool hasNanOfTable = false;
  blame::Suspect stored;
  const blame::Blame *storedBy = nullptr;
  std::vector<std::filesystem::path> operandFiles;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_NANPROBE_H
