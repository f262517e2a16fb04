//===- Bisection.h - Finds the pass that changes the results ----*- C++ -*-===//

#ifndef SONDE_BISECT_BISECTION_H
#define SONDE_BISECT_BISECTION_H

#include "Bisect/Pipeline.h"
#include "Bisect/Tools.h"
#include "Verdict/Diff/Diff.h"

namespace sonde::bisect {

/// A result that is not what it was.
struct Change {
  std::string name;
  diff::Comparison comparison;
  record::Observation before, after;
};

/// Stage `i` is the program after the first `i` passes.
struct Bisection {
  /// Stage 0 has to be written first.
  record::Status search();
  /// Returns true if the whole pipeline was seen to keep the results.
  bool isPreserved() const;
  /// Returns the stages whose passes may have changed the results.
  std::vector<size_t> getSuspects() const;
  std::filesystem::path getStage(size_t stage) const;

  Tools tools;
  std::vector<Pass> passes;
  diff::ToleranceRules tolerances;
  /// The arguments that the program may write, each under the name of that
  /// result and with the file that it starts from.
  std::vector<record::RecordedResult> buffers;

  struct Obstacle {
    size_t stage;
    /// If not, it is the program after the pass that failed.
    bool isPassLeftOut;
    std::string reason;
  };
  std::vector<Obstacle> obstacles;
  unsigned numRuns = 0;
  /// A result that is all NaN from the start, or nothing.
  std::string emptyResult;
  /// The last stage that is known to be right, and the first that is wrong.
  /// Those between cannot be run.
  size_t good = 0;
  std::optional<size_t> bad;
  Change change;

  /// With probes in the program when the pass runs, its results are right.
  bool vanishesWithProbes = false;
  std::optional<diff::Diff> diff;
  /// Why there is no diff.
  std::string probeFailure;

private:
  record::Status readResults(const std::filesystem::path &folder,
                             record::Run &run) const;
  record::Status runBaseline();
  record::Status makeStages(bool startsOver);
  void narrowDown();
  bool differsAsAWhole();
  record::Status findChange(const std::filesystem::path &folder,
                            std::optional<Change> &found);
  void tryStage(size_t stage);
  std::optional<size_t> findUntried(size_t target, size_t end) const;
  record::Status probeBeforePass();
  record::Status diffPrograms(const std::filesystem::path &before,
                              const std::filesystem::path &after);

  record::Run baseline;
  std::vector<bool> isTried;
  /// For each stage, the first that has the same text.
  std::vector<size_t> originals;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_BISECTION_H
