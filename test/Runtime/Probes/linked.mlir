// Any program that links the runtime has the probes, beside its own callbacks.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-insert-debug{ops=math.*})' --mlir-print-debuginfo -o probed.mlir
// RUN: %opt probed.mlir -p 'builtin.module(trace-lower-debug)' | %to-llvm -o lowered.mlir

// RUN: env SONDE_PROBES=nan,stats %run-testing lowered.mlir 2>&1 | FileCheck %s --check-prefix=SAID
// SAID: sonde: found a NaN; see 'sonde report {{.*}}sonde-run'
// RUN: %exits 1 sonde report sonde-run --program probed.mlir | FileCheck %s --check-prefix=REPORT
// REPORT: First NaN: made by 'math.sqrt'
// REPORT: Replay: sonde run sonde-run/nan/reproducer.mlir
// RUN: %opt probed.mlir -p 'builtin.module(trace-attach-headers{run=sonde-run})' | FileCheck %s
// CHECK: header "hit 1\0Af32[3] min 2, max 4, mean 3, std 1, nan 1, inf 0, zero 0, hash

// RUN: %run-testing lowered.mlir -e configured | FileCheck %s --check-prefix=OPTION
// RUN: %exits 1 sonde report sonde-run
// OPTION: probes=nan: ok
// OPTION: probes=nun: probes must be a list of nan, stats, dump and time, but is 'nun'
// OPTION: colour=red: there is no option 'colour'

// RUN: env SONDE_PROBES=nan SONDE_SELECT='*exp*' %run-testing lowered.mlir
// RUN: sonde report sonde-run | FileCheck %s --check-prefix=SELECTED
// SELECTED: 2 hits of 2 probes

// RUN: not env SONDE_DUMP_HITS=9-1 %run-testing lowered.mlir 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: sonde: error: SONDE_DUMP_HITS must be a list of hits

func.func private @testCountHits()
func.func private @testSetOptions()

func.func @main() {
  call @testCountHits() : () -> ()
  %x = arith.constant dense<[4.0, -1.0, 16.0]> : tensor<3xf32>
  %0 = math.exp %x : tensor<3xf32>
  %1 = math.sqrt %x : tensor<3xf32>
  return
}

func.func @configured() {
  call @testSetOptions() : () -> ()
  call @main() : () -> ()
  return
}
