//===- ProbeIdentity.cpp - What tells an op from others -------------------===//

#include "Analysis/Plan/ProbeIdentity.h"
#include "Analysis/Plan/ProbedOps.h"
#include "Support/Signature.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;

/// Leaves out its type, so that it is the same at another precision.
static void printConstant(Attribute constant, raw_ostream &os) {
  if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<Attribute>();
  if (auto dense = dyn_cast<DenseElementsAttr>(constant))
    os << llvm::xxh3_64bits(
        StringRef(dense.getRawData().data(), dense.getRawData().size()));
  else if (!isa<ElementsAttr>(constant))
    constant.print(os, /*elideType=*/true);
}

static void printConstants(Operation *root, raw_ostream &os) {
  auto print = [&](Operation *op) {
    os << op->getName();
    for (NamedAttribute attr : op->getAttrDictionary())
      printConstant(attr.getValue(), os);
    for (Value operand : op->getOperands()) {
      // Unrolling turns indices into constants.
      if (Attribute constant; !operand.getType().isIndex() &&
                              matchPattern(operand, m_Constant(&constant)))
        printConstant(constant, os);
      os << ',';
    }
  };
  // Any other body has probes of its own.
  if (isa<linalg::LinalgOp>(root))
    root->walk(print);
  else
    print(root);
}

/// A named linalg op has the same body as its generic form.
static std::string findPrim(Operation *op) {
  auto linalg = dyn_cast_or_null<linalg::LinalgOp>(op);
  if (!linalg || linalg.getNumDpsInits() != 1)
    return "";
  Operation *last =
      linalg.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  return last ? last->getName().getStringRef().str() : "copy";
}

void plan::describeIdentity(trace::DebugOp probe, ProbeInfo &info) {
  if (!info.isPost)
    return;
  auto prims = probe->getAttrOfType<ArrayAttr>(kPrimsAttrName);
  Operation *op = prims ? nullptr : findProbedOp(probe);
  for (auto [index, value] : llvm::enumerate(info.values)) {
    if (prims && index < prims.size() && isa<StringAttr>(prims[index]))
      value.prim = cast<StringAttr>(prims[index]).str();
    else if (value.isWritten)
      value.prim = findPrim(op);
  }
  // StableHLO's interpreter knows a value by the name of its location.
  if (auto named = dyn_cast<NameLoc>(probe.getLoc());
      named && !prims && !named.getName().getValue().starts_with("jit("))
    for (size_t index = 0; index < info.numResults; ++index)
      if (std::string &variable = info.values[index].variable; variable.empty())
        variable = named.getName().getValue().split('@').first;

  std::string text;
  llvm::raw_string_ostream os(text);
  if (op)
    printConstants(op, os);
  else if (prims || probe.getInputExprsAttr())
    os << "call" << probe.getInputExprsAttr();
  if (!text.empty())
    info.signature = llvm::utohexstr(llvm::xxh3_64bits(text),
                                     /*LowerCase=*/true, /*Width=*/16);
}
