//===- Comparer.h - All that bisect asks of the diff library ----*- C++ -*-===//

#ifndef SONDE_BISECT_JUDGE_COMPARER_H
#define SONDE_BISECT_JUDGE_COMPARER_H

#include "Bisect/Run/Leeway.h"
#include "Record/Array.h"
#include "Record/Status.h"
#include "llvm/Support/JSON.h"

#include <filesystem>

namespace sonde::bisect {

/// How an array is not what it was.
struct Mismatch {
  /// One sentence.
  std::string text;
  /// How many elements are out of tolerance, and the worst. For another shape
  /// it is 0.
  int64_t count = 0;
  std::vector<int64_t> index;
};

/// The first op at which two probed runs differ.
struct Divergence {
  std::string text;
  llvm::json::Object site;
};

struct Comparer {
  /// Fails if the tolerances are not valid.
  record::Status check() const;

  /// The user's tolerances take the place of any leeway.
  Leeway::Kind choose(Leeway::Kind leeway) const {
    return rtol || atol ? Leeway::Free : leeway;
  }

  record::Status compareArrays(const record::Array &before,
                               const record::Array &after, Leeway::Kind leeway,
                               std::optional<Mismatch> &mismatch) const;
  record::Status compareRuns(const std::filesystem::path &before,
                             const std::filesystem::path &after,
                             std::optional<Divergence> &divergence) const;

  std::optional<double> rtol, atol;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_JUDGE_COMPARER_H
