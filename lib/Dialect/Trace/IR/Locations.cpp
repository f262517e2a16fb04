//===- Locations.cpp - Locations of imported statements -------------------===//

#include "Dialect/Trace/IR/Locations.h"

using namespace mlir;
using namespace sonde::trace;

static constexpr StringLiteral kSourceKey = "trace.source";

std::optional<StatementLoc> StatementLoc::lookup(Location loc) {
  while (auto call = dyn_cast<CallSiteLoc>(loc))
    loc = call.getCallee();
  auto fused = dyn_cast<FusedLoc>(loc);
  if (!fused || fused.getLocations().size() != 2)
    return std::nullopt;
  auto metadata = dyn_cast_or_null<DictionaryAttr>(fused.getMetadata());
  auto text = metadata ? metadata.getAs<StringAttr>(kSourceKey) : nullptr;
  auto source = dyn_cast<FileLineColLoc>(fused.getLocations()[0]);
  if (!text || !source)
    return std::nullopt;
  return StatementLoc{source, text, fused.getLocations()[1]};
}

Location StatementLoc::get() const {
  MLIRContext *context = inTrace.getContext();
  return FusedLoc::get(
      context, {source, inTrace},
      DictionaryAttr::get(context, NamedAttribute(kSourceKey, text)));
}
