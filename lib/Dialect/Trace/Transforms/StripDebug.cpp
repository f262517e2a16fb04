//===- StripDebug.cpp - Removes probes ------------------------------------===//

#include "Analysis/Plan/ProbeData.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_STRIPDEBUGPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

namespace {
struct StripDebugPass : trace::impl::StripDebugPassBase<StripDebugPass> {
  void runOnOperation() override {
    getOperation()->walk([](DebugOp probe) { probe.erase(); });
    getOperation()->walk([](Operation *op) {
      if (plan::isPartOfProbe(op) && op->use_empty())
        op->erase();
    });
  }
};
} // namespace
