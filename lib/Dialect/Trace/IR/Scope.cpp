//===- Scope.cpp - Where in a model an op runs ----------------------------===//

#include "Dialect/Trace/IR/Scope.h"
#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;
using namespace sonde::trace;

static constexpr StringLiteral kModuleKey = "trace.module";
static constexpr StringLiteral kBackwardKey = "trace.backward";

ScopeLoc ScopeLoc::lookup(Location loc) {
  // Inlining wraps it.
  Location callee = loc;
  while (auto call = dyn_cast<CallSiteLoc>(callee))
    callee = call.getCallee();
  auto fused = dyn_cast<FusedLocWith<DictionaryAttr>>(callee);
  if (!fused || fused.getLocations().size() != 1)
    return {loc};
  auto module = fused.getMetadata().getAs<StringAttr>(kModuleKey);
  return {fused.getLocations().front(), module,
          fused.getMetadata().contains(kBackwardKey)};
}

Location ScopeLoc::get() const {
  MLIRContext *context = inner.getContext();
  SmallVector<NamedAttribute> entries;
  if (module)
    entries.emplace_back(kModuleKey, module);
  if (isBackward)
    entries.emplace_back(kBackwardKey, UnitAttr::get(context));
  if (entries.empty())
    return inner;
  return FusedLoc::get(context, inner, DictionaryAttr::get(context, entries));
}
