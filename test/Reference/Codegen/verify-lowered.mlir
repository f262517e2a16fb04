// An op that is not in the LLVM dialect is an error.

// RUN: not sonde-opt %s --trace-verify-lowered 2>&1 | FileCheck %s
// CHECK: error: cannot compile 'math.erf' for the CPU

llvm.func @f(%x: f32) -> f32 {
  %0 = math.erf %x : f32
  llvm.return %0 : f32
}
