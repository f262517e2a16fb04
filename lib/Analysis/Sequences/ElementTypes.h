//===- ElementTypes.h - What each unpacked element is -----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_SEQUENCES_ELEMENTTYPES_H
#define SONDE_ANALYSIS_SEQUENCES_ELEMENTTYPES_H

#include "Analysis/Sequences/SequenceAnalysis.h"

namespace sonde::sequences {

/// Describes each element of `unpack` in Thunder's notation, from its own types
/// and from its producers. Fails, with a note at the producer, if the count or
/// a type disagrees with one.
mlir::FailureOr<llvm::SmallVector<std::string>>
inferElementTypes(trace::UnpackSequenceOp unpack,
                  const SequenceAnalysis &sequences);

} // namespace sonde::sequences

#endif // SONDE_ANALYSIS_SEQUENCES_ELEMENTTYPES_H
