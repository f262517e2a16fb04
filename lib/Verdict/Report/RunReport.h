//===- RunReport.h - What a run found ---------------------------*- C++ -*-===//

#ifndef SONDE_VERDICT_REPORT_RUNREPORT_H
#define SONDE_VERDICT_REPORT_RUNREPORT_H

#include "Record/RunReader.h"
#include "Support/SourceLines.h"
#include "Verdict/Report/ModuleHistory.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde::report {

/// It takes memory for each probe, and none for each hit.
struct RunReport {
  /// Over the recorded hits of one probe.
  struct LastSeen {
    size_t probe = 0;
    /// The last hit that had any.
    uint64_t hit = 0;
    std::vector<record::Observation> observations;
  };

  /// What one rank recorded.
  struct Part {
    record::Run run;
    ModuleHistory history;
    /// The probes that were hit, in the order of their first hits.
    std::vector<LastSeen> hitProbes;
  };

  record::Status read(const std::filesystem::path &folder);

  bool has(llvm::StringRef builtin) const;
  bool isComplete() const;
  bool hasGaps() const;
  /// Returns the ranks that left no part.
  std::vector<unsigned> getMissingRanks() const;

  /// Returns true if the nan probe was on, and it or a result shows one.
  bool hasNan() const;
  /// Returns the part whose NaN came first, or null. One that an op made comes
  /// before any that arrived, perhaps from that rank.
  const Part *findFirstNan() const;

  std::string folder;
  std::vector<Part> parts;
};

/// Returns the name of a site's value, or nothing.
llvm::StringRef getValueName(const record::Run &run, const record::Site &site);

/// Returns the text of a probe's source line, or nothing.
llvm::StringRef getCode(const plan::ProbeInfo &probe, SourceLines &sources);

/// Returns the keys that every site has in JSON, but for its value and hit.
llvm::json::Object describeProbe(const record::Run &run, size_t id);

/// Prints the finding alone, or after it the rest.
void printFinding(const RunReport &report, llvm::raw_ostream &os);
void printText(const RunReport &report, llvm::raw_ostream &os);
void printJson(const RunReport &report, llvm::raw_ostream &os);
void printHtml(const RunReport &report, llvm::raw_ostream &os);
/// Reads the hits again, as the report has not kept them.
record::Status printPerfetto(const RunReport &report, llvm::raw_ostream &os);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_RUNREPORT_H
