// REQUIRES: mpirun
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{root} = sonde run %s --probe nan -o out --input

// RUN: %mpirun -n 1 %{root} 4 : -n 1 %{root}=-4
// RUN: %exits 1 sonde report out | FileCheck %s
// CHECK: First NaN: made by 'math.sqrt' at {{.*}}ranks.mlir:[[#]] on rank 1
// CHECK: Replay: sonde run out/rank1/nan/reproducer.mlir
// CHECK: 2 hits of 2 probes on 2 ranks
// RUN: %exits 1 sonde report out --format json | %pick first_nan.rank complete ranks.0.first_nan \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON: rank: 1
// JSON: complete: true
// JSON: first_nan: null

// These are the variables of torchrun.
// RUN: rm -r out && env RANK=1 WORLD_SIZE=2 %{root} 4
// RUN: sonde report out | FileCheck %s --check-prefix=MISSING
// MISSING: The run is incomplete: rank 0 recorded nothing

func.func @root(%x: f32) -> f32 {
  %0 = math.sqrt %x : f32
  return %0 : f32
}
