//===- Lowerings.cpp - The calls that can be lowered ----------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

Lowerings::Lowerings() {
  for (auto add : {addActivationLowerings,
                   addAttentionLowerings,
                   addCompositeLowerings,
                   addConvolutionLowerings,
                   addCreationLowerings,
                   addElementwiseLowerings,
                   addEmbeddingBackwardLowering,
                   addIndexingLowerings,
                   addInterpolationLowerings,
                   addLossLowerings,
                   addMatmulLowerings,
                   addNormalizationLowerings,
                   addPoolingLowerings,
                   addPreconditions,
                   addRandomLowerings,
                   addReductionLowerings,
                   addShapeLowerings,
                   addSortingLowerings,
                   addSubscriptLowerings,
                   addTensorObjectLowerings,
                   addViewLowerings})
    add(*this);
}

static StringRef getName(StringRef callee) {
  return callee.drop_front(callee.rfind('.') + 1);
}

static bool isTorch(StringRef callee) {
  return callee.starts_with("torch.") || callee.starts_with("ltorch.") ||
         callee.starts_with("Tensor.");
}

StringRef sonde::trace_to_linalg::getPrimName(StringRef callee) {
  StringRef name = getName(callee);
  name.consume_front("torch_");
  name.consume_front("prims_");
  name.consume_back("_impl");
  name.consume_back("_prim");
  return llvm::StringSwitch<StringRef>(name)
      .Case("py_abs", "abs")
      .Case("tensor_abs", "abs")
      .Case("floordiv", "py_floordiv")
      .Case("max", "maximum")
      .Case("min", "minimum")
      .Case("mod", "remainder")
      .Case("multinomial_helper", "multinomial")
      .Default(name);
}

template <typename Entry>
static const Entry *find(const llvm::StringMap<Entry> &entries,
                         StringRef name) {
  auto entry = entries.find(name);
  return entry == entries.end() ? nullptr : &entry->second;
}

const Lowering *Lowerings::lookup(StringRef callee) const {
  StringRef name = getName(callee);
  if (isTorch(callee))
    return find(torch, name);
  StringRef module = callee.drop_back(name.size());
  if (!llvm::is_contained({"", "prims.", "operator.", "math.", "builtins."},
                          module))
    return nullptr;
  return find(prims, getPrimName(name));
}

bool sonde::trace_to_linalg::givesNewTensors(StringRef callee) {
  // These give a view, or may give the argument itself.
  static constexpr StringLiteral kSharing[] = {
      "atleast_1d", "atleast_2d",   "atleast_3d", "autograd_function_apply",
      "checkpoint", "chunk",        "contiguous", "cpu",
      "cuda",       "detach",       "diagonal",   "dropout",
      "einsum",     "expand",       "expand_as",  "flatten",
      "getitem",    "imag",         "long",       "matrix_transpose",
      "movedim",    "narrow",       "permute",    "real",
      "reshape",    "select",       "split",      "squeeze",
      "t",          "tensor_split", "to",         "torch_type",
      "transpose",  "type",         "type_as",    "unbind",
      "unflatten",  "unfold",       "unsqueeze",  "view",
      "view_as"};
  StringRef name = getName(callee);
  // An executor's call holds the one of this module.
  return callee.starts_with("ltorch.") && !llvm::is_contained(kSharing, name) &&
         !name.ends_with("_");
}

/// Other modules, such as `torch.sparse`, have other functions of these names.
static bool isCorrectable(StringRef callee) {
  return llvm::is_contained({"Tensor.", "ltorch.", "torch.", "torch.Tensor.",
                             "torch.linalg.", "torch.nn.functional.",
                             "torch.special."},
                            callee.drop_back(getName(callee).size()));
}

bool Lowerings::hasCorrection(StringRef callee) const {
  return isCorrectable(callee) && corrections.contains(getName(callee));
}

static bool holdsTensor(const Object &object) {
  return object.isTensor() || llvm::any_of(object.elements, holdsTensor);
}

const Lowering *Lowerings::lookupCorrection(StringRef callee,
                                            const Call &call) const {
  const Correction *correction = find(corrections, getName(callee));
  if (!correction || !isCorrectable(callee) ||
      llvm::none_of(call.arguments, holdsTensor) ||
      (correction->applies && !correction->applies(call)))
    return nullptr;
  return &correction->lowering;
}

void Lowerings::checkPrecondition(StringRef callee, const Call &call) const {
  const Precondition *check = find(preconditions, getName(callee));
  if (check && isCorrectable(callee))
    (*check)(call);
}
