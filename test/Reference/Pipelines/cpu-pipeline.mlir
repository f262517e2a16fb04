// The pipeline's output runs in stock mlir-runner, and verifies after each pass.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{ops=linalg.matmul pre=false}, trace-cpu-pipeline)' -o %t.mlir
// RUN: env SONDE_RUN_DIR=%t.run %run-describing %t.mlir | FileCheck %s
// RUN: FileCheck %s --check-prefix=HITS < %t.run/hits.jsonl
// CHECK: 128
// HITS: post linalg.matmul: f32[64, 64] {129, 129

// Each product is fused with its exponential, and the two pairs share a kernel.
// RUN: FileCheck %s --check-prefix=KERNELS < %t.mlir
// KERNELS-LABEL: llvm.func @twice(
// KERNELS: llvm.call @[[KERNEL:sonde_kernel_[0-9]+]](
// KERNELS: llvm.call @[[KERNEL]](
// KERNELS-NOT: llvm.call @sonde_kernel
// KERNELS: llvm.return

// Which kernels are the same does not depend on how IR is printed.
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{ops=linalg.matmul pre=false}, trace-cpu-pipeline)' \
// RUN:   --mlir-print-skip-regions --emit-bytecode | mlir-opt | diff %t.mlir -

// RUN: not %opt %s -p 'builtin.module(trace-cpu-pipeline{level=2})' 2>&1 | FileCheck %s --check-prefix=SYNC
// SYNC: error: host sync

// RUN: sonde-translate --import-thunder %traces/convnet/forward.py.txt \
// RUN:   | %opt -p 'builtin.module(trace-insert-debug, trace-cpu-pipeline)' \
// RUN:   | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=TRACE
// TRACE: define {{.*}} @computation(

!t = tensor<64x64xf32>
func.func @twice(%x: !t, %y: tensor<4096xf32>) -> (!t, tensor<4096xf32>) {
  %0 = arith.mulf %x, %x : !t
  %1 = math.exp %0 : !t
  %2 = arith.mulf %y, %y : tensor<4096xf32>
  %3 = math.exp %2 : tensor<4096xf32>
  return %1, %3 : !t, tensor<4096xf32>
}

func.func @corner(%x: !t) -> f32 {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract %x[%c0, %c0] : !t
  return %0 : f32
}

func.func @main() {
  %ones = arith.constant dense<1.0> : !t
  %twos = arith.constant dense<2.0> : !t
  %0 = linalg.matmul ins(%ones, %twos : !t, !t) outs(%ones : !t) -> !t
  %1 = arith.subf %0, %ones : !t
  %2 = call @corner(%1) : (!t) -> f32
  vector.print %2 : f32
  return
}
