//===- Signature.h - What a lowered trace takes and gives -------*- C++ -*-===//
//
// `convert-trace-to-linalg` flattens a trace's arguments and results, and says
// in these attributes what each one was.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_SUPPORT_SIGNATURE_H
#define SONDE_SUPPORT_SIGNATURE_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace sonde {

/// An argument's variable, or what a result is, such as `result_0` or `grad_2`.
inline constexpr llvm::StringLiteral kNameAttrName = "sonde.name";

/// An argument's place in its collection, such as `cotangent_0` or `saved_3`.
/// A result's role may be `loss`.
inline constexpr llvm::StringLiteral kRoleAttrName = "sonde.role";
inline constexpr llvm::StringLiteral kCotangentRole = "cotangent";
inline constexpr llvm::StringLiteral kLossRole = "loss";
inline constexpr llvm::StringLiteral kSavedRole = "saved";

/// On an op, says that its operands leave the program, and as what. The op may
/// have a role, as a result may.
inline constexpr llvm::StringLiteral kExitAttrName = "sonde.exit";

/// How the names of results begin that a forward saves, and that are the new
/// content of an argument.
inline constexpr llvm::StringLiteral kSavedPrefix = "saved_";
inline constexpr llvm::StringLiteral kUpdatedPrefix = "after_";

/// On the result that is a table of probes, the bytes of its manifest.
/// They are dense elements, so that MLIR can elide them.
inline constexpr llvm::StringLiteral kManifestAttrName = "sonde.manifest";

/// On a result that was added for a dump, the row of the table that is about
/// it.
inline constexpr llvm::StringLiteral kRowAttrName = "sonde.row";

/// On a function that, once lowered, takes one pointer to the descriptors of
/// its arguments and one to room for those of its results.
inline constexpr llvm::StringLiteral kPackedAttrName = "sonde.packed";

/// On an op that is there only to give a probe its data.
inline constexpr llvm::StringLiteral kForProbeAttrName = "sonde.for_probe";

/// On a post probe, the prim that computed each of the call's results.
inline constexpr llvm::StringLiteral kPrimsAttrName = "sonde.prims";

/// Returns what a run calls an argument. A cotangent's variable is one that the
/// user never sees.
inline std::string getInputName(mlir::FunctionOpInterface function,
                                unsigned index) {
  auto role = function.getArgAttrOfType<mlir::StringAttr>(index, kRoleAttrName);
  auto name =
      role && role.getValue().starts_with(kCotangentRole)
          ? role
          : function.getArgAttrOfType<mlir::StringAttr>(index, kNameAttrName);
  return name ? name.str() : "arg" + std::to_string(index);
}

} // namespace sonde

#endif // SONDE_SUPPORT_SIGNATURE_H
