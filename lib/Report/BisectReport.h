//===- BisectReport.h - Says which pass changes the results -----*- C++ -*-===//

#ifndef SONDE_REPORT_BISECTREPORT_H
#define SONDE_REPORT_BISECTREPORT_H

#include "Bisect/Bisection.h"
#include "llvm/Support/raw_ostream.h"

namespace sonde {

void printText(const bisect::Bisection &bisection, llvm::raw_ostream &os);
void printJson(const bisect::Bisection &bisection, llvm::raw_ostream &os);

} // namespace sonde

#endif // SONDE_REPORT_BISECTREPORT_H
