//===- Dumper.h - The `dump` probe ------------------------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_PROBES_DUMPER_H
#define SONDE_RUNTIME_PROBES_DUMPER_H

#include "Record/RunFolder.h"
#include "Runtime/SeenHit.h"
#include "Runtime/Settings.h"

namespace sonde::runtime {

/// It is thread-safe.
class Dumper {
public:
  Dumper(std::filesystem::path folder, const Settings &settings)
      : folder(std::move(folder)), settings(settings) {}

  /// Writes one of a hit's values, and sets `file`, unless that is left out.
  record::Status dump(const SeenHit &hit, size_t value, std::string &file);

  /// The same for something that the program gives.
  record::Status dumpResult(const record::ArrayView &array, std::string &file);

  record::DumpCounts getCounts();
  /// Returns false once the budget has refused a value.
  bool hasRoom() { return getCounts().overBudget == 0; }

private:
  record::Status write(const record::ArrayView &array, const std::string &name,
                       std::string &file);

  std::filesystem::path folder;
  const Settings &settings;
  std::mutex mutex;
  record::DumpCounts counts;
  uint64_t spent = 0, numResults = 0;
  /// The first file with each large content.
  std::map<
      std::tuple<uint64_t, const record::ElementType *, std::vector<int64_t>>,
      std::string>
      written;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_DUMPER_H
