//===- Signature.h - What a lowered trace takes and gives -------*- C++ -*-===//
//
// `convert-trace-to-linalg` flattens a trace's arguments and results, and says
// in these attributes what each one was.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_CONVERSION_SIGNATURE_H
#define SONDE_CONVERSION_SIGNATURE_H

#include "llvm/ADT/StringRef.h"

namespace sonde {

/// An argument's variable, or what a result is, such as `result_0` or `grad_2`.
inline constexpr llvm::StringLiteral kNameAttrName = "sonde.name";

/// An argument's place in its collection, such as `cotangent_0` or `saved_3`.
inline constexpr llvm::StringLiteral kRoleAttrName = "sonde.role";
inline constexpr llvm::StringLiteral kCotangentRole = "cotangent";
inline constexpr llvm::StringLiteral kSavedRole = "saved";

/// On a post probe, the prim that computed each of the call's results.
inline constexpr llvm::StringLiteral kPrimsAttrName = "sonde.prims";

} // namespace sonde

#endif // SONDE_CONVERSION_SIGNATURE_H
