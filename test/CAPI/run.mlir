// Another runtime hands in a plan and elements, and gets the runtime's verdict.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{pre=false})' --mlir-print-debuginfo -o probed.mlir
// RUN: %opt probed.mlir -p 'builtin.module(trace-export-plan{output=plan.json})' --mlir-print-debuginfo \
// RUN:   | grep -c trace.debug | grep -x 1
// RUN: sonde-run-api-test run < plan.json | FileCheck %s
// CHECK: early: the run is not open
// CHECK-NEXT: time: the time probe needs a program that calls Sonde's runtime
// CHECK-NEXT: option: done
// CHECK-NEXT: open: done
// CHECK-NEXT: no plan: cannot read the plan: it is not a plan
// CHECK-NEXT: plan: done
// CHECK-NEXT: no probe: there is no probe 2 in plan 0
// CHECK-NEXT: too few: probe 'debug_post_math_sqrt1' has 2 values, but was given 1
// CHECK-NEXT: counts: cannot use value #0 of probe 'exit': its counts do not fit its shape
// CHECK-NEXT: nothing: {{.*}}: it has neither a summary nor elements
// CHECK-NEXT: type: {{.*}}: 'float' is not the type of a number
// CHECK-NEXT: op: done
// CHECK-NEXT: has left: 0
// CHECK-NEXT: exit: done
// CHECK-NEXT: has left: 1
// CHECK-NEXT: close: done
// CHECK-NEXT: late: the run is not open
// CHECK-NEXT: mapped: 1
// CHECK-NEXT: mapped: 0

// RUN: %exits 1 sonde report run --program probed.mlir | FileCheck %s --check-prefix=REPORT
// RUN: %exits 1 sonde run run/nan/reproducer.mlir --input run/nan --probe nan -o replay \
// RUN:   | FileCheck %s --check-prefix=REPORT
// REPORT: First NaN: made by 'math.sqrt' at {{.*}}run.mlir:[[#@LINE + 3]]
// REPORT: 1 of 2 elements is NaN, the first at [1]
func.func @root(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = math.sqrt %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// The library keeps to itself what a host process may also have.
// RUN: ldd %build/lib/libsonde_run.so | not grep -E 'omp|LLVM|MLIR'
// RUN: nm -D --defined-only %build/lib/libsonde_run.so | not grep -v ' sonde[A-Z]'

// RUN: not %opt probed.mlir -p 'builtin.module(trace-export-plan{output=probed.mlir})' 2>&1 \
// RUN:   | grep "cannot write the plan 'probed.mlir': it exists, and is no plan"
// RUN: not %opt %s -p 'builtin.module(trace-export-plan{output=none.json})' 2>&1 | grep 'there are no probes'
