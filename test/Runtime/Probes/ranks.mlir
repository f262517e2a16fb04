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

// The part that an earlier launch left does not stand in for a rank that died.
// RUN: env RANK=0 WORLD_SIZE=2 TORCHELASTIC_RUN_ID=later %{root} 4 && mkdir out/rank2
// RUN: %exits 2 sonde report out | FileCheck %s --check-prefix=STALE
// STALE: No NaN in what was recorded
// STALE: The run is incomplete: rank 1 recorded nothing

// That holds with no id of the launch, or with the one that torchrun gives to all.
// DEFINE: %{rank} = env WORLD_SIZE=2 TORCHELASTIC_RUN_ID=none
// RUN: rm -r out && %{rank} RANK=0 %{root} 4 && %{rank} RANK=1 %{root} 4
// RUN: sonde report out
// RUN: %{rank} RANK=0 %{root} 4
// RUN: %exits 2 sonde report out | FileCheck %s --check-prefix=STALE
// RUN: %{rank} RANK=1 %{root} 4
// RUN: sonde report out

// Two launches that each lost a rank do not make one whole run, if they have ids.
// DEFINE: %{launch} = env WORLD_SIZE=2 SONDE_RUN_ID
// RUN: rm -r out && %{launch}=first RANK=1 %{root} 4 && %{launch}=second RANK=0 %{root} 4
// RUN: %exits 2 sonde report out | FileCheck %s --check-prefix=STALE
// RUN: %{launch}=third RANK=1 %{root} 4 && %{launch}=third RANK=0 %{root} 4
// RUN: sonde report out

// RUN: mkdir -p checkpoints/rank0 && touch checkpoints/weights
// RUN: %exits 2 sonde run %s --input 4 -o checkpoints 2>&1 | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: error: will not write to 'checkpoints'

// These are the variables of torchrun.
// RUN: rm -r out && env RANK=1 WORLD_SIZE=2 %{root} 4
// RUN: %exits 2 sonde report out | FileCheck %s --check-prefix=MISSING
// MISSING: The run is incomplete: rank 0 recorded nothing

func.func @root(%x: f32) -> f32 {
  %0 = math.sqrt %x : f32
  return %0 : f32
}
