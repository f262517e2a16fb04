//===- Shrink.h - Makes shapes and loops smaller ----------------*- C++ -*-===//

#ifndef SONDE_BISECT_REDUCE_SHRINK_H
#define SONDE_BISECT_REDUCE_SHRINK_H

#include "Bisect/Reduce/Draft.h"

#include <set>

namespace sonde::bisect {

/// Returns the sizes above 1 in the types, the inputs, the constant indices and
/// the bounds of loops.
std::set<int64_t> listSizes(mlir::ModuleOp module,
                            llvm::ArrayRef<record::Array> arrays);

/// Passes each such size through `resize`, which must not make one larger.
/// Unless it `changesShapes`, only indices and bounds change.
void shrink(Draft &draft, llvm::function_ref<int64_t(int64_t)> resize,
            bool changesShapes);

} // namespace sonde::bisect

#endif // SONDE_BISECT_REDUCE_SHRINK_H
