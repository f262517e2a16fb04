//===- Workbench.cpp - What each part of a bisection works with -----------===//

#include "Bisect/Workbench.h"
#include "Support/TextFile.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;

OwningOpRef<ModuleOp> Workbench::read(const std::filesystem::path &file) const {
  Silence silence(context);
  return parseSourceFile<ModuleOp>(file.string(), &context);
}

record::Status Workbench::write(ModuleOp module,
                                const std::filesystem::path &file) {
  if (std::error_code code = writeFile(file.string(), [&](raw_ostream &os) {
        module->print(os, OpPrintingFlags().enableDebugInfo());
        os << '\n';
      }))
    return record::Error{"cannot write '" + file.string() +
                         "': " + code.message()};
  return record::Status::success();
}
