//===- Tables.cpp - Fuzzes a table of probes and its manifest -------------===//

#include "Fuzz.h"
#include "Record/Npy.h"
#include "Record/RunReader.h"
#include "Verdict/Blame/TableRun.h"

using namespace sonde::record;

bool sonde::fuzz::run(llvm::StringRef input) {
  auto [json, npy] = input.split(kDivider);
  StoredManifest manifest;
  TableReader reader(manifest);
  Array array;
  if (failed(parseManifest(json, manifest)) || failed(parseNpy(npy, array)) ||
      failed(reader.open(array)))
    return false;
  std::filesystem::path folder = writeFiles("", {});
  Run run;
  require(succeeded(blame::writeRun(reader, folder, /*launch=*/0)) &&
              succeeded(readRun(folder, run)),
          "the table's run does not open");
  return true;
}
