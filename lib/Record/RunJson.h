//===- RunJson.h - The JSON of what a run records ---------------*- C++ -*-===//
//
// These are private to Record/. Stored runs and compiled programs hold the
// keys, so none may change. A new key needs a default, which is the struct's.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_RUNJSON_H
#define SONDE_RECORD_RUNJSON_H

#include "Record/Json.h"
#include "Record/Run.h"
#include "Record/Status.h"
#include "Support/RunFormat.h"

#include <filesystem>

namespace sonde::record {

using namespace run_format;

Json toJson(const plan::ProbeInfo &probe);
Json toJson(const Hit &hit);
Json toJson(const Totals &totals);
Json toJson(const FirstNan &nan);
Json toJson(const Remarks &remarks);
Json toJson(const DumpCounts &counts);
Json toJson(const StepRanges &ranges);

/// These throw `Json::exception` if a key is missing or has another type.
void fromJson(const Json &json, plan::ProbeInfo &probe);
void fromJson(const Json &json, Hit &hit);
void fromJson(const Json &json, Totals &totals);
void fromJson(const Json &json, FirstNan &nan);
void fromJson(const Json &json, Remarks &remarks);
void fromJson(const Json &json, DumpCounts &counts);
void fromJson(const Json &json, StepRanges &ranges);

/// Names and headers are whatever bytes a user gave.
inline std::string toLine(const Json &json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline std::string quote(const std::filesystem::path &path) {
  return "'" + path.string() + "'";
}

/// Returns 0 for the manifest of a run that has none.
inline unsigned getLaunchNumber(const Json &manifest) {
  auto number = manifest.find("launch");
  bool isValid = number != manifest.end() && number->is_number_unsigned() &&
                 *number < std::numeric_limits<int>::max();
  return isValid ? number->get<unsigned>() : 0;
}

/// The manifest says that there is one only when the run is finished.
inline bool mayHaveNanFile(const Json &manifest) {
  return manifest.contains("nan") || manifest.value("complete", Json()) != true;
}

/// Checks that `folder` holds a run that this version understands.
Status readManifest(const std::filesystem::path &folder, Json &manifest);

} // namespace sonde::record

#endif // SONDE_RECORD_RUNJSON_H
