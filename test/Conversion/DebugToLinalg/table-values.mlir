// Each kind of value has the statistics in a table that the runtime gives it.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sonde-opt %s --trace-insert-debug --mlir-print-debuginfo -o probed.mlir
// RUN: sonde-opt probed.mlir --trace-lower-debug=to=results --mlir-print-debuginfo -o table.mlir
// DEFINE: %{entry} = types
// DEFINE: %{inputs} = --random-inputs
// DEFINE: %{status} = 0
// DEFINE: %{run} = %exits %{status} sonde run --entry %{entry} %{inputs}
// DEFINE: %{check} = %{run} probed.mlir --probe nan,stats -o calls && %{run} table.mlir -o table \
// DEFINE:   && %same-findings calls table
// RUN: %{check}
func.func @types(%a: tensor<5xbf16>, %b: tensor<5xf16>, %c: tensor<2x3xf64>, %d: tensor<4xcomplex<f32>>,
                 %e: tensor<7xui8>, %f: tensor<9xi1>, %g: tensor<0x3xf32>, %h: tensor<6xi64>, %i: f32) {
  %0 = arith.negf %a : tensor<5xbf16>
  %1 = arith.negf %b : tensor<5xf16>
  %2 = arith.negf %c : tensor<2x3xf64>
  %3 = tensor.extract_slice %d[1] [2] [1] : tensor<4xcomplex<f32>> to tensor<2xcomplex<f32>>
  %4 = tensor.extract_slice %e[1] [5] [1] : tensor<7xui8> to tensor<5xui8>
  %5 = arith.extsi %f : tensor<9xi1> to tensor<9xi8>
  %6 = arith.negf %g : tensor<0x3xf32>
  %7 = arith.muli %h, %h : tensor<6xi64>
  %8 = vector.broadcast %i : f32 to vector<2x4xf32>
  return
}

// A buffer is read anew by each probe.
// REDEFINE: %{entry} = buffer
// RUN: %{check}
func.func @buffer(%x: memref<8xf32>) {
  linalg.add ins(%x, %x : memref<8xf32>, memref<8xf32>) outs(%x : memref<8xf32>)
  linalg.mul ins(%x, %x : memref<8xf32>, memref<8xf32>) outs(%x : memref<8xf32>)
  return
}

// The overflow is blamed, and not the mask's infinities beside it.
// REDEFINE: %{entry} = masked
// REDEFINE: %{inputs} = --input 1e30
// REDEFINE: %{status} = 1
// RUN: %{check}
// RUN: %exits 1 sonde report table | FileCheck %s --check-prefix=MASKED
// MASKED: made by 'arith.subf'
// MASKED: Cause: an infinity made by 'arith.mulf'
func.func @masked(%x: tensor<4xf32>) -> tensor<4xf32> {
  %keep = arith.constant dense<[true, true, false, true]> : tensor<4xi1>
  %lowest = arith.constant dense<0xFF800000> : tensor<4xf32>
  %0 = arith.select %keep, %x, %lowest : tensor<4xi1>, tensor<4xf32>
  %1 = arith.mulf %0, %x : tensor<4xf32>
  %2 = arith.subf %1, %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}

// REDEFINE: %{inputs} = --input nan
// RUN: %{check}
// RUN: %exits 1 sonde report table | FileCheck %s --check-prefix=INPUT
// INPUT: First NaN: {{.*}}input
