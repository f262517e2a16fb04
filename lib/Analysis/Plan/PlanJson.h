//===- PlanJson.h - Writes a plan as JSON -----------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PLANJSON_H
#define SONDE_ANALYSIS_PLAN_PLANJSON_H

#include "Analysis/Plan/Plan.h"
#include "Support/JsonText.h"
#include "mlir/IR/Location.h"

namespace sonde::plan {

template <typename Field>
void printUnlessBlank(llvm::json::OStream &json, llvm::StringRef key,
                      const Field &field) {
  if (field == Field())
    return;
  if constexpr (std::is_enum_v<Field>)
    json.attribute(key, std::string(getNames(field)[static_cast<int>(field)]));
  else if constexpr (std::is_same_v<Field, std::string>)
    json.attribute(key, toJsonText(field));
  else
    json.attribute(key, field);
}

/// Prints the keys of a probe into an open object. A back end can add keys of
/// its own to the value at each position.
void printProbe(llvm::json::OStream &json, const ProbeInfo &probe,
                llvm::function_ref<void(size_t)> addToValue = nullptr);

/// Writes `text`, whose key `format` is `formatName`. A pass cannot know which
/// files its tool has read, so it replaces no other kind of file.
mlir::LogicalResult writePlanFile(mlir::Location loc, llvm::StringRef path,
                                  llvm::StringRef text,
                                  llvm::StringRef formatName,
                                  llvm::StringRef noun);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PLANJSON_H
