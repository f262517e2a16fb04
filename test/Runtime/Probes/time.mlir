// The test library's clock moves only when it is told to: by a second in each
// callback, and by 5 ms in each call of testWork.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: env LD_PRELOAD=%build/lib/libsonde_test_clock.so sonde run %s --probe time -o out
// RUN: sonde report out | FileCheck %s --check-prefix=TABLE
// TABLE: own ms  share  hits  slowest ops
// TABLE-NEXT: 15.000 100% 3 debug_post_func_call{{[0-9]+}} {{.*}}time.mlir:[[#@LINE+25]]

// RUN: sonde report out --format perfetto | %pick traceEvents.2 traceEvents.3 traceEvents.5 \
// RUN:   | FileCheck %s --check-prefix=EVENTS
// EVENTS: "dur": 5000, "name": "func.call", "ph": "X", "pid": 0, "tid": 0, "ts": 0}
// EVENTS: "dur": 5000, "name": "func.call", "ph": "X", "pid": 0, "tid": 0, "ts": 5000}
// EVENTS: "dur": 15000, "name": "scf.for", "ph": "X", "pid": 0, "tid": 0, "ts": 0}

// RUN: env LD_PRELOAD=%build/lib/libsonde_test_clock.so sonde run %s --probe stats -o out
// RUN: %exits 2 sonde report out --format perfetto 2>&1 | FileCheck %s --check-prefix=UNTIMED
// UNTIMED: error: the run has no times; record it with the time probe

// An op without its pre probe is not charged for what came before it.
// RUN: env LD_PRELOAD=%build/lib/libsonde_test_clock.so sonde run %s --probe time --select '*post*for*' -o out
// RUN: sonde report out | not grep slowest

func.func private @testSlowCallbacks()
func.func private @testWork()

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 3 : index
  call @testSlowCallbacks() : () -> ()
  scf.for %i = %c0 to %n step %c1 {
    func.call @testWork() : () -> ()
  }
  return
}
