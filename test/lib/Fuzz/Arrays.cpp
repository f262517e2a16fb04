//===- Arrays.cpp - Fuzzes .npy, .npz and safetensors files ---------------===//

#include "Fuzz.h"
#include "Record/ArrayFile.h"

using namespace sonde::record;

bool sonde::fuzz::run(llvm::StringRef input) {
  ArrayFile file;
  if (failed(file.open(writeFiles(input, {"arrays"}) / "arrays")))
    return false;
  for (const ArrayFile::Entry &entry : file.entries) {
    Array array;
    if (failed(entry.read(array)))
      return false;
    require(countBytes(*array.type, array.shape) ==
                static_cast<int64_t>(array.data.size()),
            "the data does not fit the shape");
    require(Array::copy(array.getView()).data == array.data,
            "a copy has other data");
  }
  return true;
}
