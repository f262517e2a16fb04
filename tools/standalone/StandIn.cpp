//===- StandIn.cpp - What MLIR's runner libraries need of LLVM ------------===//
//
// The libraries that hold `printMemrefF32` and its like depend on the whole
// shared LLVM and MLIR, for a few functions. In the Python package, a small
// library that is built from this file takes the place of each.
//
//===----------------------------------------------------------------------===//

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ThreadPool.h"

/// Nothing calls this. Its calls draw their definitions out of the archive.
double sondeUseSupport(llvm::APFloat &number, llvm::StringMap<int> &map) {
  llvm::StdThreadPool().wait();
  ++map["key"];
  return number.convertToDouble();
}
