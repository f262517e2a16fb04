//===- Linker.h - Links an object with Sonde's libraries --------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_LINKER_H
#define SONDE_REFERENCE_EXECUTION_LINKER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace sonde::execution {

/// Returns the path of one of Sonde's libraries, which all lie in one folder.
std::string findLibrary(llvm::StringRef name);

/// `mainArchive` names the library with `main`. The executable depends on all
/// of `libraries`, and on those of `spareLibraries` that it calls.
llvm::Error link(llvm::StringRef object, llvm::StringRef mainArchive,
                 llvm::ArrayRef<std::string> libraries,
                 llvm::ArrayRef<std::string> spareLibraries,
                 llvm::StringRef output);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_LINKER_H
