//===- Tools.h - The main functions of two tools ----------------*- C++ -*-===//

#ifndef SONDE_TOOLS_TOOLS_H
#define SONDE_TOOLS_TOOLS_H

namespace sonde {

/// Each is a program of its own, and a command of `sonde`.
int runOptTool(int argc, char **argv);
int runTranslateTool(int argc, char **argv);

} // namespace sonde

#endif // SONDE_TOOLS_TOOLS_H
