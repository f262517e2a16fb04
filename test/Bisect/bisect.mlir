// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{bisect} = sonde bisect %s --random-inputs --input-count 2 --reduce-time 0 --load-pass-plugin %build/lib/libsonde_test_passes.so --pipeline
// DEFINE: %{before} = symbol-dce,inline,canonicalize{max-iterations=2 top-down=true},cse,sccp, \
// DEFINE:   func.func(affine-loop-unroll{unroll-factor=2},affine-loop-normalize),lower-affine, \
// DEFINE:   loop-invariant-code-motion,linalg-generalize-named-ops,convert-elementwise-to-linalg
// DEFINE: %{after} = linalg-fold-unit-extent-dims,linalg-fuse-elementwise-ops,canonicalize, \
// DEFINE:   one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}, \
// DEFINE:   func.func(buffer-hoisting),convert-linalg-to-loops,fold-memref-alias-ops,cse,convert-scf-to-cf

// RUN: %{bisect} 'builtin.module(%{before},%{after})' --entry main | FileCheck %s --check-prefix=KEPT
// RUN: not test -e sonde-bisect
// KEPT: The pipeline keeps the results
// KEPT-NEXT: Ran [[#]] stages on 2 inputs

// One wrong pass among twenty.
// RUN: %exits 1 %{bisect} '%{before},func.func(test-fault),%{after}' | FileCheck %s
// CHECK: The results change in pass 12 of 21, 'test-fault'
// CHECK-NEXT: result_0: {{.*}} elements are out of tolerance
// CHECK: First difference: 'linalg.generic' at {{.*}}bisect.mlir:[[#]]
// CHECK-NEXT: %1 = arith.subf %0, %w

// RUN: sonde run sonde-bisect/before.mlir --input sonde-bisect/inputs --probe dump -o a
// RUN: sonde run sonde-bisect/after.mlir --input sonde-bisect/inputs --probe dump -o b
// RUN: %exits 1 sonde diff a b
// RUN: %pick pass < sonde-bisect/bisect.json | FileCheck %s --check-prefix=JSON
// JSON: pass: "test-fault"

// RUN: %exits 1 %{bisect} 'inline,test-fault{kind=shy},cse' | FileCheck %s --check-prefix=SHY
// SHY: The results change in pass 2 of 3, 'test-fault{kind=shy}'
// SHY: Probing makes the difference vanish
// SHY: First difference: 'arith.subf'

// RUN: %exits 1 %{bisect} 'test-fault{kind=crash},inline,test-fault{kind=hang},test-fault,convert-to-llvm' \
// RUN:   --timeout 5 | FileCheck %s --check-prefix=ROUGH
// ROUGH: The results change in pass 4 of 5, 'test-fault'
// ROUGH: Left out pass 1 of 5, 'test-fault{kind=crash}': it crashed: Killed
// ROUGH: Left out pass 3 of 5, 'test-fault{kind=hang}': it did not end in 5 s

// RUN: %exits 1 %{bisect} 'test-fault' --opt mlir-opt | FileCheck %s --check-prefix=STOCK
// STOCK: First difference: 'arith.subf'

// RUN: %exits 2 %{bisect} 'cse,no-such-pass' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: cannot use 'no-such-pass'
// RUN: %exits 2 %{bisect} 'func.func(cse' 2>&1 | FileCheck %s --check-prefix=OPEN
// OPEN: error: the brackets or quotes of the pipeline do not match
// RUN: %exits 2 %{bisect} 'test-fault' -o a 2>&1 | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: error: will not write to 'a'

// A link in an earlier reproducer is replaced, and what it points to is kept.
// RUN: mkdir data && echo kept > data/arg0.npy && echo kept > data/notes && rm -r sonde-bisect/inputs
// RUN: ln -s ../data sonde-bisect/inputs && ln -sf ../data/notes sonde-bisect/after.mlir
// RUN: %exits 1 %{bisect} 'test-fault'
// RUN: grep -x kept data/arg0.npy && grep -x kept data/notes

// RUN: mkdir mine && touch mine/bisect.json && %exits 2 %{bisect} 'test-fault' -o mine

// RUN: %exits 2 %{bisect} 'test-fault' --input nan | FileCheck %s --check-prefix=NAN
// NAN: result_0 is all NaN before any pass

// RUN: %exits 1 %{bisect} 'symbol-dce,test-fault' --entry in_place | FileCheck %s --check-prefix=BUFFER
// BUFFER: The results change in pass 2 of 2
// BUFFER-NEXT: after_w:

// This fault needs what an earlier pass left in the process.
// RUN: %exits 1 %{bisect} 'test-fault{kind=stale},cse,test-fault{kind=stale},inline' \
// RUN:   | FileCheck %s --check-prefix=STALE
// STALE: The results change in pass 3 of 4

// A Thunder training step, through its lowering.
// RUN: %exits 1 sonde bisect %traces/mlp/forward.py.txt %traces/mlp/backward.py.txt --random-inputs --input-count 1 --reduce-time 0 --rtol 0 --atol 0 \
// RUN:   --load-pass-plugin %build/lib/libsonde_test_passes.so --pipeline 'cse,convert-trace-to-linalg,test-fault' \
// RUN:   | FileCheck %s --check-prefix=TRACE
// TRACE: The results change in pass 3 of 3

!t = tensor<4x4xf32>
func.func private @unused() {
  return
}
func.func private @layer(%x: !t, %w: !t) -> !t {
  %0 = linalg.matmul ins(%x, %w : !t, !t) outs(%x : !t) -> !t
  %1 = arith.subf %0, %w : !t
  %2 = math.sin %1 : !t
  return %2 : !t
}
func.func @main(%x: !t, %w: !t) -> !t {
  %r = affine.for %i = 0 to 2 iter_args(%a = %x) -> !t {
    %0 = func.call @layer(%a, %w) : (!t, !t) -> !t
    affine.yield %0 : !t
  }
  return %r : !t
}
func.func @in_place(%w: memref<f32> {sonde.name = "w"}) {
  %zero = arith.constant 0.0 : f32
  %0 = memref.load %w[] : memref<f32>
  %1 = arith.subf %0, %zero : f32
  memref.store %1, %w[] : memref<f32>
  return
}
