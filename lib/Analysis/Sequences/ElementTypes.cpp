//===- ElementTypes.cpp - What each unpacked element is -------------------===//

#include "Analysis/Sequences/ElementTypes.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Variables.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::sequences;

namespace {
/// One thing that an element may be. The text can say more than the type.
struct Candidate {
  Type type;
  std::string text;
};

/// One sequence that may reach the unpack.
struct Producer {
  Location loc;
  /// The candidates for each element.
  SmallVector<SmallVector<Candidate, 1>, 0> elements;
};
} // namespace

static Candidate describe(Value value) {
  return {value.getType(), describeValue(value)};
}

static Candidate describe(Type type) { return {type, describeType(type)}; }

static std::optional<Producer> getProducer(Value source,
                                           const SequenceAnalysis &sequences) {
  if (std::optional<Contents> contents = sequences.getContents(source)) {
    Producer producer{contents->producer, {}};
    for (Value element : contents->elements) {
      SmallVector<Candidate, 1> &candidates = producer.elements.emplace_back();
      if (!element)
        candidates.push_back(describe(AnyType::get(source.getContext())));
      else
        for (Value value : sequences.getSources(element))
          candidates.push_back(describe(value));
    }
    return producer;
  }
  auto tuple = dyn_cast<TupleType>(source.getType());
  if (!tuple)
    return std::nullopt;
  Producer producer{source.getLoc(), {}};
  for (Type type : tuple.getTypes())
    producer.elements.push_back({describe(type)});
  return producer;
}

/// Returns the error, not yet reported, if `unpack` cannot take `producer`.
static std::optional<Diagnostic> findConflict(UnpackSequenceOp unpack,
                                              const Producer &producer) {
  Diagnostic diag(unpack.getLoc(), DiagnosticSeverity::Error);
  if (producer.elements.size() != unpack.getNumResults()) {
    diag << "the unpack takes " << unpack.getNumResults()
         << " elements, but the sequence holds " << producer.elements.size();
    diag.attachNote(producer.loc) << "the sequence is produced here";
    return diag;
  }
  for (auto [index, result] : llvm::enumerate(unpack.getElements())) {
    for (const Candidate &candidate : producer.elements[index]) {
      if (unpack.discards(index) ||
          typesAgree(result.getType(), candidate.type))
        continue;
      diag << "element #" << index;
      if (VariableAttr variable = getVariable(result))
        diag << " ('" << variable.getName().getValue() << "')";
      // Numbers of different widths read the same in Thunder's notation.
      if (result.getType().isIntOrIndexOrFloat() &&
          candidate.type.isIntOrIndexOrFloat())
        diag << " is unpacked as " << result.getType()
             << ", but the sequence holds " << candidate.type;
      else
        diag << " is unpacked as '" << describeValue(result)
             << "', but the sequence holds '" << Twine(candidate.text) << "'";
      diag.attachNote(producer.loc) << "the sequence is produced here";
      return diag;
    }
  }
  return std::nullopt;
}

/// Returns what is true of both.
static Candidate merge(const Candidate &lhs, const Candidate &rhs) {
  if (lhs.text == rhs.text)
    return lhs;
  if (lhs.type == rhs.type)
    return describe(lhs.type);
  auto lhsTensor = dyn_cast<RankedTensorType>(lhs.type);
  auto rhsTensor = dyn_cast<RankedTensorType>(rhs.type);
  if (!lhsTensor || !rhsTensor || lhsTensor.getRank() != rhsTensor.getRank() ||
      lhsTensor.getElementType() != rhsTensor.getElementType() ||
      lhsTensor.getEncoding() != rhsTensor.getEncoding())
    return describe(AnyType::get(lhs.type.getContext()));
  RankedTensorType::Builder common(lhsTensor);
  SmallVector<int64_t> shape(lhsTensor.getShape());
  for (auto [size, other] : llvm::zip_equal(shape, rhsTensor.getShape()))
    size = size == other ? size : ShapedType::kDynamic;
  return describe(RankedTensorType(common.setShape(shape)));
}

/// Counts what a description leaves open. Two that agree differ only in that.
static size_t countGaps(const Candidate &candidate) {
  if (isa<AnyType>(candidate.type))
    return SIZE_MAX - (candidate.text != "unknown") -
           (candidate.text != "unknown" && candidate.text != "Any");
  size_t gaps = StringRef(candidate.text).count('?');
  if (auto shaped = dyn_cast<ShapedType>(candidate.type))
    gaps += shaped.hasRank() ? !DeviceAttr::lookup(shaped) : SIZE_MAX / 2;
  return gaps;
}

FailureOr<SmallVector<std::string>>
sequences::inferElementTypes(UnpackSequenceOp unpack,
                             const SequenceAnalysis &sequences) {
  SmallVector<Producer, 1> producers;
  std::optional<Diagnostic> conflict;
  bool hasUnknownProducer = false;
  for (Value source : sequences.getSources(unpack.getSequence())) {
    std::optional<Producer> producer = getProducer(source, sequences);
    std::optional<Diagnostic> found;
    if (producer) {
      found = findConflict(unpack, *producer);
    } else if (!isa<AnyType, CollectionType>(source.getType())) {
      found.emplace(unpack.getLoc(), DiagnosticSeverity::Error);
      *found << "cannot unpack '" << describeValue(source)
             << "', which is not a sequence";
      found->attachNote(source.getLoc()) << "it is produced here";
    }
    hasUnknownProducer |= !producer && !found;
    if (found && !conflict)
      conflict = std::move(found);
    else if (producer && !found)
      producers.push_back(std::move(*producer));
  }

  // Of mixed sources, one that does not fit may be meant for another call.
  const Sources *fact = sequences.lookup(unpack.getSequence());
  if (conflict &&
      (!fact->isMixed || (producers.empty() && !hasUnknownProducer))) {
    unpack.getContext()->getDiagEngine().emit(std::move(*conflict));
    return failure();
  }

  SmallVector<std::string> texts;
  for (auto [index, result] : llvm::enumerate(unpack.getElements())) {
    std::optional<Candidate> inferred;
    if (!hasUnknownProducer && !unpack.discards(index))
      for (const Producer &producer : producers)
        for (const Candidate &candidate : producer.elements[index])
          inferred = inferred ? merge(*inferred, candidate) : candidate;
    Candidate stated = describe(result);
    bool isBetter = inferred && countGaps(*inferred) < countGaps(stated);
    texts.push_back(isBetter ? inferred->text : stated.text);
  }
  return texts;
}
