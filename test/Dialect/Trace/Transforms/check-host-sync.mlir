// RUN: %opt %s -p 'builtin.module(trace-check-host-sync{level=1})' --verify-diagnostics

// MLIR 22 checks expected diagnostics even when it is not asked to.
// RUN: grep -v 'expected-[nw]' %s > %t.mlir
// RUN: %opt %t.mlir -p 'builtin.module(trace-check-host-sync)' -o /dev/null 2>&1 | count 0
// RUN: %opt %t.mlir -p 'builtin.module(trace-check-host-sync{level=off})' -o /dev/null 2>&1 | count 0

// RUN: %opt %t.mlir -p 'builtin.module(trace-check-host-sync{level=warn notes=false})' 2>&1 \
// RUN:   | FileCheck %s -DSEVERITY=warning --implicit-check-not=note:
// RUN: not %opt %t.mlir -p 'builtin.module(trace-check-host-sync{level=2})' 2>&1 \
// RUN:   | FileCheck %s -DSEVERITY=error --implicit-check-not=error:
// RUN: not %opt %t.mlir -p 'builtin.module(trace-check-host-sync{level=error})' 2>&1 \
// RUN:   | FileCheck %s -DSEVERITY=error
// CHECK: [[SEVERITY]]: host sync (branch)
// CHECK: [[SEVERITY]]: host sync (scalar-read)

// RUN: not %opt %t.mlir -p 'builtin.module(trace-check-host-sync{level=3})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEVEL
// LEVEL: for the --level option: Cannot find option named '3'

// expected-note @below {{it is on the device from argument #0 of 'forward'}}
func.func @forward(%x: tensor<4xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  // expected-warning @+3 {{host sync (branch): 'tensor.extract' reads a tensor<4xi32> (i32[4])}}
  // expected-note @+2 {{tracing a branch on a tensor's value freezes one path}}
  // expected-note @+1 {{hint: compute both sides}}
  %head = tensor.extract %x[%c0] : tensor<4xi32>
  %is_one = arith.cmpi eq, %head, %one : i32
  // expected-note @+1 {{what is read picks the branch of 'scf.if'}}
  scf.if %is_one {
    // expected-note @+1 {{it repeats in this loop}}
    scf.for %i = %c0 to %n step %n {
      // expected-note @+1 {{'log' is called here}}
      func.call @log(%x) : (tensor<4xi32>) -> ()
    }
  }
  return
}

func.func private @log(%x: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  // expected-note @+1 {{the value is computed by 'arith.muli'}}
  %square = arith.muli %x, %x : tensor<4xi32>
  // expected-warning @+3 {{host sync (scalar-read): 'tensor.extract' reads a tensor<4xi32> (i32[4]), in a loop}}
  // expected-note @+2 {{hint: keep the value as a 0-d tensor}}
  // expected-note @+1 {{2 host syncs found}}
  %0 = tensor.extract %square[%c0] : tensor<4xi32>
  return
}
