//===- Values.h - Takes in the values of a hit ------------------*- C++ -*-===//

#ifndef SONDE_CAPI_VALUES_H
#define SONDE_CAPI_VALUES_H

#include "Record/Array.h"
#include "Record/Run.h"
#include "Record/Status.h"
#include "sonde-c/Run.h"

namespace sonde::capi {

/// Checks `given`. Unless it has no data, `seen` gets a summary.
record::Status readValue(const SondeSeenValue &given, record::Observation &seen,
                         std::optional<record::ArrayView> &elements);

/// Returns true if a value of the MLIR type `type` can be `seen`.
bool hasType(const record::Observation &seen, std::string_view type);

} // namespace sonde::capi

#endif // SONDE_CAPI_VALUES_H
