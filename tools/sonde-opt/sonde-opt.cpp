//===- sonde-opt.cpp - mlir-opt with Sonde built in -----------------------===//

#include "Tools/Tools.h"

int main(int argc, char **argv) { return sonde::runOptTool(argc, argv); }
