//===- sonde-translate.cpp - Reads and prints Thunder traces --------------===//

#include "Tools/Tools.h"

int main(int argc, char **argv) { return sonde::runTranslateTool(argc, argv); }
